"""Which names a piece of R sets and reads."""

from collections.abc import Iterator

from autograder.dialects.r.parser import Node

# What is assigned in their arguments stays there.
SCOPING = frozenset({"local", "replicate", "with", "within", "quote", "bquote", "expression", "substitute"})
LOOPS = ("for", "while", "repeat")


def called(node: Node) -> str:
    """The name of the function, with or without its package. Empty if this is no such call."""
    if node.kind != "call":
        return ""
    head = node.parts[0]
    if head.kind == "binary" and head.text in ("::", ":::"):
        head = head.parts[1]
    return head.text if head.kind == "name" else ""


def assignment(node: Node) -> tuple[Node, Node] | None:
    """The target and the value."""
    if node.kind == "binary" and node.text in ("<-", "<<-", "=", "%<>%"):
        return node.parts[0], node.parts[1]
    if node.kind == "binary" and node.text in ("->", "->>"):
        return node.parts[1], node.parts[0]
    if called(node) == "assign" and len(node.parts) == 3 and node.parts[1].kind == "string":
        return node.parts[1], node.parts[2]
    return None


def bound_by(node: Node) -> str:
    """The name that this very node gives a whole new value."""
    pair = assignment(node)
    return pair[0].text if pair and pair[0].kind in ("name", "string") else ""


def root_of(target: Node) -> str:
    """`a` in `a$b[1]` and in `names(a)`."""
    while target.kind in ("index", "binary") or (target.kind == "call" and len(target.parts) > 1):
        target = target.parts[target.kind == "call"]
    return target.text if target.kind in ("name", "string") else ""


def outside_functions(tree: Node, *, in_loops: bool = True) -> Iterator[Node]:
    pending = [tree]
    while pending:
        node = pending.pop()
        if in_loops or node.kind not in LOOPS:
            yield node
            if node.kind != "function" and called(node) not in SCOPING:
                pending += reversed(node.parts)


def read_parts(node: Node) -> tuple[Node, ...]:
    """Those whose names are variables: not a column after `$`, a package's function, or a plain target."""
    if node.kind == "binary" and node.text in ("::", ":::"):
        return ()
    if node.kind == "binary" and node.text in ("$", "@"):
        return node.parts[:1]
    if node.kind == "for":
        return node.parts[1:]
    if bound_by(node) and node.text != "%<>%" and (pair := assignment(node)):
        return pair[1:]
    return node.parts


def reads(tree: Node) -> tuple[frozenset[str], frozenset[str]]:
    """The names that are read as values, and those that are called."""
    values, calls, pending = set(), set(), [tree]
    while pending:
        node = pending.pop()
        parts = read_parts(node)
        if node.kind == "name":
            values.add(node.text)
        elif node.kind == "call" and parts and parts[0] is node.parts[0] and parts[0].kind == "name":
            calls.add(parts[0].text)
            parts = parts[1:]
        elif node.kind == "binary" and node.text.startswith("%"):
            calls.add(node.text)
        pending += parts
    return frozenset(values), frozenset(calls)


def needs(node: Node, known: set[str]) -> Iterator[str]:
    """The names that are read before they are surely set. What is surely set is added to `known`."""
    if node.kind == "name":
        if node.text not in known:
            yield node.text
    elif node.kind in ("if", "while", "for"):
        head, *branches = read_parts(node)
        yield from needs(head, known)
        for branch in branches:
            yield from needs(branch, known | ({node.parts[0].text} if node.kind == "for" else set()))
    else:
        if node.kind == "function" or called(node) in SCOPING:
            known = known | set(node.names if node.kind == "function" else ())
        if node.kind == "binary" and node.text.startswith("%") and node.text not in known:
            yield node.text
        for part in read_parts(node):
            yield from needs(part, known)
        if (name := bound_by(node)) and node.text not in ("<<-", "->>"):
            known.add(name)
