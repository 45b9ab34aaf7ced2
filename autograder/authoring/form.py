"""What is well formed, and how a fault is put in words. The grader calls this code, and notebooks hold a copy."""

from collections.abc import Callable
from typing import Any, TypeAlias

# "kind" is the answer kind, and the rest is what its `conform` needs. It never says what the answer is.
# Whoever judges values adds "labels", which order the entries and never make an answer malformed.
# The form of what a function returns also has the "call". A kind that tries the value on inputs has a "probe".
Form: TypeAlias = dict[str, Any]


def conform(plain: Any, form: Form) -> tuple[str | None, Any]:
    """Give (None, the answer), or (the fault, None). A fault may have the text of an error instead."""
    return ("missing", None) if plain is None else form["kind"].conform(plain, form)


def reader_of(forms: list[Form]) -> Callable[[Any], Any]:
    """One reader serves all the calls of a function."""
    read: Callable[..., Any] = forms[0]["kind"].read
    return (lambda value: read(value, forms[0]["probe"])) if "probe" in forms[0] else read


def explain(fault: str, detail: Any, name: str, form: Form, words: dict[str, str]) -> str:
    """`form` and `words` come from `wording`. A kind's own words outrank the common ones."""
    kind = form["kind"].__name__
    if "call" in form and fault not in ("missing", "not-function", "raises", "no-return"):
        fault = f"returns-{fault}" if f"{kind}.returns-{fault}" in words else "returns"
    sentence = words.get(f"{kind}.{fault}") or words[fault]
    text = sentence.format(name=name, wanted=form["wanted"], error=detail)
    return f"{text} {words['fits-some']}" if form.get("later") else text


def improves(before: str | None, after: str | None) -> bool:
    """Whether a later value takes a faulty answer's place: any does a missing one's, else a well-formed one."""
    absent = ("missing", "printed")
    return before is not None and (after is None or (before in absent and after not in absent))


def label_order(given: list[str] | None, wanted: list[str] | None) -> list[int] | None:
    """For each wanted label, the position of its entry among those given. Unknown labels keep their order."""
    if not given or not wanted or not len(given) == len(set(given)) == len(set(wanted)) == len(wanted):
        return None
    if set(given) == set(wanted):
        return [given.index(label) for label in wanted]
    # Groups numbered from 0 by one side and from 1 by the other share labels that do not mean the same.
    if all(label.isdigit() for label in [*given, *wanted]):
        return None
    alike = [[at for at, own in enumerate(given) if begin_alike(own, label)] for label in wanted]
    if sorted(alike) == [[at] for at in range(len(given))]:
        return [at for (at,) in alike]
    unknown = iter([at for at, label in enumerate(given) if label not in wanted])
    return [given.index(label) if label in given else next(unknown) for label in wanted]


def begin_alike(one: str, other: str) -> bool:
    """As `Thu`, `thursday` and `Thu.Thu` do, which is R's name for `c(Thu = means["Thu"])`."""
    short, long = sorted((one.lower(), other.lower()), key=len)
    return long.startswith(short) and (len(short) > 2 or long[len(short) :][:1] in ("", "."))
