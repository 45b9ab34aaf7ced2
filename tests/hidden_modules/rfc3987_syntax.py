"""Hides the real module, which takes two seconds to import in every process that loads nbgrader or Jupyter.

jsonschema tries it for the `iri` formats alone, which no notebook's schema uses, and goes on without it.
"""

raise ImportError("hidden from the tests")
