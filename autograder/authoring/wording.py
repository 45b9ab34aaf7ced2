"""Gather what `explain` needs to put a fault of form in words, from the kinds that are in use."""

from collections.abc import Iterable

from autograder.authoring.form import Form
from autograder.language import phrases


def described(forms: list[Form], language: str) -> list[Form]:
    """The forms of one question. A fault in a later call of a function gets a word of its own."""
    return [
        form | {"wanted": form["kind"].wanted(form, language), "later": at > 0}
        for at, form in enumerate(forms)
    ]


def words_for(forms: Iterable[Form], language: str) -> dict[str, str]:
    """The common words, and each kind's own under its name."""
    words, forms = dict(phrases(language, "form")), list(forms)
    if any("demands" in form for form in forms):
        words |= phrases(language, "demands")
    for kind in dict.fromkeys(form["kind"] for form in forms):
        for name in kind.words:
            if not name.startswith("wanted"):
                words[f"{kind.__name__}.{name}"] = kind.sentence(name, language)
    return words
