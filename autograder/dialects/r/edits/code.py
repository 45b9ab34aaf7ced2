"""R code with its tree, and the means to replace one expression and leave the rest as it was typed."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from autograder.dialects.edit import Edit, Scope, Sort, Splice
from autograder.dialects.r.names import LOOPS, assignment, bound_by, called, read_parts
from autograder.dialects.r.parser import BINARY, BINDING, SIGN, UNARY, Node, parse

ATOM = SIGN + 2  # how tightly a name or a call holds together
ARITHMETIC = ("+", "-", "*", "/", "^", "**", "%%", "%/%", "%*%")
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
PIPES = ("%>%", "|>")
REDUCTIONS = {"sum", "mean", "median", "var", "sd", "cov", "cor", "min", "max", "length", "nrow", "ncol"}
ENTRYWISE = {"abs", "sqrt", "exp", "log", "round", "as.numeric", "unname"}
MAKE_VECTORS = {"c", "seq", "rep", "sort", "order", "cumsum", "coef", "numeric", "sapply", "seq_along"}
TABLE_MAKERS = {"data.frame", "tibble", "mutate", "summarise", "summarize", "transform", "list", "rename"}
NOT_EDITED = {"library", "require", "set.seed", "options", "install.packages"}


def level_of(node: Node) -> int:
    if node.kind == "binary":
        return BINARY.get("%" if node.text.startswith("%") else node.text, ATOM)
    if node.kind == "unary":
        return UNARY[node.text]
    return 0 if node.kind in ("function", "if", *LOOPS) else ATOM


def needed_of(node: Node, parent: Node) -> int:
    """The level below which it would come apart, at its place in `parent`."""
    is_first, level = node is parent.parts[0], level_of(parent)
    if parent.kind in ("call", "index"):
        return ATOM if is_first else 0
    if parent.kind not in ("binary", "unary") or level <= BINDING["->"]:
        return 0
    if parent.text in ("^", "**"):
        return ATOM if is_first else SIGN
    return level if level == ATOM or (is_first and parent.text not in COMPARISONS) else level + 1


@lru_cache(maxsize=4096)
def _level_of_text(text: str) -> int:
    trees = parse(f"({text})")
    return level_of(trees[0].parts[0]) if trees and trees[0].kind == "group" else ATOM


def bracketed(text: str, needed: int) -> str:
    return text if not needed or _level_of_text(text) >= needed else f"({text})"


def ungrouped(node: Node) -> Node:
    while node.kind == "group":
        node = node.parts[0]
    return node


def names_of(tree: Node) -> list[str]:
    return list(dict.fromkeys(node.text for node in tree.walk() if node.kind == "name"))


def set_in(tree: Node) -> list[str]:
    """Variables, counters and parameters."""
    found: list[str] = []
    for node in tree.walk():
        if node.kind == "function":
            found += node.names
        found.append(node.parts[0].text if node.kind == "for" else bound_by(node))
    return [name for name in dict.fromkeys(found) if name not in ("", "...")]


class Code:
    def __init__(self, source: str, trees: list[Node], scope: Scope):
        self.source, self.scope = source, scope
        self.tree = Node("block", "", tuple(trees), (), 0, len(source))
        self.guide = Node("block", "", tuple(parse(scope.guide) or ()))
        self._parents = {id(part): node for node in self.tree.walk() for part in node.parts}
        self.nodes = [node for tree in trees if called(tree) not in NOT_EDITED for node in tree.walk()]
        self._sorts: dict[str, Sort] = dict(scope.names)
        for node in self.nodes:
            if (name := bound_by(node)) and (pair := assignment(node)):
                self._sorts[name] = self.sort_of(pair[1])
            elif node.kind == "function":
                self._sorts |= dict.fromkeys(node.names, "unknown")
            elif node.kind == "for":
                self._sorts[node.parts[0].text] = "number"

    # Text

    def text(self, node: Node) -> str:
        return self.source[node.start : node.end]

    def line_of(self, node: Node) -> int:
        return self.source.count("\n", 0, node.start)

    def with_splice(self, node: Node, splice: Splice) -> str:
        return self.source[node.start : splice.start] + splice.text + self.source[splice.end : node.end]

    def operator_of(self, node: Node, meant: str) -> Splice:
        start = self.source.index(node.text, node.parts[0].end)
        return Splice(start, start + len(node.text), meant)

    def label_of(self, call: Node, at: int, meant: str) -> Splice:
        """`at` counts the arguments from 0."""
        start = self.source.rfind(call.names[at], call.parts[at].end, call.parts[at + 1].start)
        return Splice(
            max(start, call.parts[at].end), max(start, call.parts[at].end) + len(call.names[at]), meant
        )

    # Edits

    def splice(self, node: Node, text: str) -> Splice:
        return Splice(node.start, node.end, bracketed(text, needed_of(node, self.parent(node))))

    def replace(
        self, node: Node, text: str, slip: str, cost: float, subject: str = "", opposite: str = ""
    ) -> Edit:
        splice = self.splice(node, text)
        return Edit(slip, cost, (splice,), self.text(node), splice.text, subject=subject, opposite=opposite)

    def within(self, node: Node, splice: Splice, slip: str, cost: float, subject: str = "") -> Edit:
        """A change to a part of `node`, which the student finds more easily by the whole."""
        text = self.with_splice(node, splice)
        return Edit(slip, cost, (Splice(node.start, node.end, text),), self.text(node), text, subject=subject)

    def exchange(self, first: Node, second: Node, slip: str, cost: float) -> Edit:
        one, other = self.text(first), self.text(second)
        return Edit(slip, cost, (self.splice(first, other), self.splice(second, one)), one, other, "exchange")

    # Meaning

    def parent(self, node: Node) -> Node:
        return self._parents.get(id(node), self.tree)

    def around(self, node: Node) -> Iterator[Node]:
        """What holds it, the nearest first."""
        while node is not self.tree:
            yield (node := self.parent(node))

    def function_of(self, node: Node) -> Node | None:
        """The outermost."""
        return next((outer for outer in reversed([*self.around(node)]) if outer.kind == "function"), None)

    def counters(self, node: Node) -> list[str]:
        return [outer.parts[0].text for outer in self.around(node) if outer.kind == "for"]

    def is_read(self, node: Node) -> bool:
        return any(part is node for part in read_parts(self.parent(node)))

    def is_called(self, node: Node) -> bool:
        return self.parent(node).kind == "call" and self.parent(node).parts[0] is node

    def is_piped(self, node: Node) -> bool:
        return self.parent(node).text in PIPES and self.parent(node).parts[-1] is node

    def is_in_formula(self, node: Node) -> bool:
        """Where operators name terms, and do not compute."""
        outer = next(
            (one for one in self.around(node) if one.kind not in ("group", "binary") or one.text == "~"), None
        )
        return bool(outer and outer.text == "~" and len(outer.parts) == 2)

    @cached_property
    def values(self) -> list[Node]:
        """The expressions that stand for a value: no target, statement or name of a called function."""
        return [node for node in self.nodes if self._is_value(node)]

    def _is_value(self, node: Node) -> bool:
        pair = assignment(self.parent(node))
        return not (
            node.kind in ("block", "group", "empty", "function", *LOOPS)
            or assignment(node)
            or (pair and pair[0] is node)
            or node.text in ("~", "break", "next")
            or called(node) in ("return", "cat", "print")
            or (node.kind == "if" and (len(node.parts) < 3 or node.parts[1].kind == "block"))
            or not self.is_read(node)
            or self.is_called(node)
            or self.is_piped(node)
            or self.is_in_formula(node)
        )

    @cached_property
    def variables(self) -> list[Node]:
        """Each name that is read, and not called."""
        names = (node for node in self.nodes if node.kind == "name")
        return [node for node in names if self.is_read(node) and not self.is_called(node)]

    @cached_property
    def columns(self) -> list[str]:
        """Of the given tables, and of those that the code makes."""
        made = (name for node in self.nodes if called(node) in TABLE_MAKERS for name in node.names if name)
        return list(dict.fromkeys([*made, *self.scope.columns]))

    @cached_property
    def unused_names(self) -> list[str]:
        """Set or received, and never read. They were surely meant to be."""
        read = {node.text for node in self.nodes if node.kind == "name" and self.is_read(node)}
        return [name for name in set_in(self.tree) if name not in read and name != self.scope.question]

    def is_result(self, node: Node) -> bool:
        """Whether a statement stores or returns it whole."""
        parent = self.parent(node)
        if parent.kind == "group" or called(parent) in ("c", "list", "append", "unname", "as.numeric"):
            return self.is_result(parent)
        is_last = parent.kind in ("block", "function") and parent.parts[-1] is node
        return is_last or bool(assignment(parent)) or called(parent) in ("return", "summarise", "mutate")

    def is_position(self, node: Node) -> bool:
        """Whether it is an index, a loop's range, a bound of a sequence, or a term of one."""
        parent = self.parent(node)
        if parent.kind == "group" or parent.text in ("+", "-"):
            return self.is_position(parent)
        is_index = parent.kind == "index" and parent.parts[0] is not node
        is_counter = parent.kind == "for" and parent.parts[1] is node and node.text == ":"
        return is_index or is_counter or parent.text == ":" or called(parent) in ("seq_len", "head", "tail")

    def sort_of(self, node: Node) -> Sort:
        """A guess, which only spares edits that make no sense."""
        function = called(node := ungrouped(node))
        if node.kind == "name":
            return self.sort_of_name(node.text)
        if node.kind == "function":
            return "function"
        if node.kind == "number" or function in REDUCTIONS:
            return "number"
        if function in MAKE_VECTORS or node.text == ":":
            return "array"
        if function in ENTRYWISE or (node.text in ARITHMETIC and node.text != "%*%"):
            sorts = {self.sort_of(part) for part in node.parts[bool(function) :]}
            return "array" if "array" in sorts else "number" if sorts == {"number"} else "unknown"
        return "unknown"

    def sort_of_name(self, name: str) -> Sort:
        return self._sorts.get(name, "unknown")
