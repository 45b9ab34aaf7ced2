"""Ungraded variants that judge each answer at once, inside the notebook."""
