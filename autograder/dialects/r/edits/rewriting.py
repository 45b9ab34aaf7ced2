"""Slips that have one shape, each written as the R that was typed and the R that was meant.

A capital letter stands for any expression, the same wherever it comes, and `...` for the remaining arguments.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from autograder.dialects.edit import USUAL, Edit
from autograder.dialects.r.edits.code import Code, bracketed, needed_of, ungrouped
from autograder.dialects.r.parser import Node, parse


@dataclass(frozen=True)
class Rule:
    typed: str
    meant: str
    slip: str
    cost: float = USUAL
    opposite: str = ""
    subject: str = ""  # the letter that a hint names, if not the function or the operator


@cache
def _pattern(text: str) -> Node:
    trees = parse(text)
    assert trees, text
    return trees[0]


def _is_blank(node: Node) -> bool:
    return node.kind == "name" and (node.text == "..." or (len(node.text) == 1 and node.text.isupper()))


def _matches(code: Code, pattern: Node, node: Node, found: dict[str, str]) -> bool:
    pattern, node = ungrouped(pattern), ungrouped(node)
    if _is_blank(pattern):
        return node.kind != "empty" and found.setdefault(pattern.text, code.text(node)) == code.text(node)
    if (pattern.kind, pattern.text) != (node.kind, node.text.replace("**", "^")):
        return False
    parts, labels, own = pattern.parts, node.names, node.parts
    if parts and parts[-1].text == "...":
        parts = parts[:-1]
        rest = zip(labels[len(parts) - 1 :], own[len(parts) :], strict=False)
        found["..."] = "".join(f", {label and f'{label} = '}{code.text(part)}" for label, part in rest)
        labels, own = (*labels[: len(parts) - 1], ""), own[: len(parts)]
    return (
        len(parts) == len(own)
        and pattern.names == labels
        and all(_matches(code, *pair, found) for pair in zip(parts, own, strict=True))
    )


def filled(template: str, found: dict[str, str]) -> str:
    """With brackets round each expression that needs them there."""
    tree = _pattern(template := template.replace(" ^ ", "^"))
    blanks = [(part, node) for node in tree.walk() for part in node.parts if _is_blank(part)]
    if _is_blank(tree):
        return found[tree.text]
    for blank, parent in sorted(blanks, key=lambda pair: -pair[0].start):
        if blank.text == "...":
            template = template[: blank.start - len(", ")] + found["..."] + template[blank.end :]
        else:
            text = bracketed(found[blank.text], needed_of(blank, parent))
            template = template[: blank.start] + text + template[blank.end :]
    return template


def rewritten(code: Code, rules: Iterable[Rule]) -> Iterator[Edit]:
    nodes = [node for node in code.nodes if node.parts and node.kind != "group"]
    for rule in rules:
        pattern = _pattern(rule.typed)
        for node in nodes:
            found: dict[str, str] = {}
            if node.kind == pattern.kind and _matches(code, pattern, node, found):
                if (node.kind == "binary" and code.is_in_formula(node)) or found.get("F") == "return":
                    continue
                subject = code.text(node.parts[0]) if node.kind == "call" else node.text
                subject = found.get(rule.subject or "F", subject)
                yield code.replace(
                    node, filled(rule.meant, found), rule.slip, rule.cost, subject, rule.opposite
                )
