"""Code with its tree, and the means to replace one expression and leave the rest as it was typed."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from autograder.dialects.edit import Edit, Scope, Sort, Splice
from autograder.dialects.python import cell_text

# How tightly an expression holds together.
LOOSE, CHOICE, OR, AND, NOT, COMPARISON, BITS, SUM, PRODUCT, SIGN, POWER, ATOM = range(12)
OPERATORS: dict[type[ast.AST], tuple[str, int]] = {
    ast.Add: ("+", SUM),
    ast.Sub: ("-", SUM),
    ast.Mult: ("*", PRODUCT),
    ast.Div: ("/", PRODUCT),
    ast.FloorDiv: ("//", PRODUCT),
    ast.Mod: ("%", PRODUCT),
    ast.MatMult: ("@", PRODUCT),
    ast.Pow: ("**", POWER),
    ast.BitXor: ("^", BITS),
    ast.BitAnd: ("&", BITS),
    ast.BitOr: ("|", BITS),
    ast.LShift: ("<<", BITS),
    ast.RShift: (">>", BITS),
}
LEVELS = dict(OPERATORS.values())
MODULES = {"np", "numpy", "math", "statistics", "pd", "plt", "scipy", "stats", "random", "itertools"}
REDUCTIONS = {"sum", "mean", "median", "var", "std", "min", "max", "argmin", "argmax", "len", "average"}
ENTRYWISE = {"abs", "sqrt", "square", "exp", "log", "round", "float", "int"}
MAKE_ARRAYS = {
    "array",
    "linspace",
    "arange",
    "range",
    "sort",
    "sorted",
    "argsort",
    "cumsum",
    "polyfit",
    "zeros",
}


@dataclass(frozen=True)
class Applied:
    """`f(x)`, `np.f(x)` or `x.f()`."""

    call: ast.Call
    function: str
    operand: ast.expr
    is_method: bool


def applied(node: ast.AST) -> Applied | None:
    match node:
        case ast.Call(ast.Name(function), [operand, *_]):
            return Applied(node, function, operand, False)
        case ast.Call(ast.Attribute(ast.Name(module), function), arguments) if module in MODULES:
            return Applied(node, function, arguments[0], False) if arguments else None
        case ast.Call(ast.Attribute(operand, function)):
            return Applied(node, function, operand, True)
    return None


def level_of(node: ast.AST) -> int:
    match node:
        case ast.BinOp(op=op):
            return OPERATORS[type(op)][1]
        case ast.UnaryOp(op):
            return NOT if isinstance(op, ast.Not) else SIGN
        case ast.BoolOp(op):
            return OR if isinstance(op, ast.Or) else AND
        case ast.Compare():
            return COMPARISON
        case ast.IfExp() | ast.Lambda():
            return CHOICE
        case ast.NamedExpr() | ast.Starred():
            return LOOSE
    return ATOM


def bracketed(text: str, level: int, needed: int) -> str:
    return text if level >= needed else f"({text})"


def sides(symbol: str) -> tuple[int, int]:
    """What an operator needs of its left and right operands."""
    return (ATOM, SIGN) if symbol == "**" else (LEVELS[symbol], LEVELS[symbol] + 1)


class Code:
    def __init__(self, source: str, tree: ast.Module, scope: Scope):
        self.source, self.tree, self.scope = source, tree, scope
        self.lines = source.split("\n")
        self.line_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
        self.nodes = list(_that_compute(tree))
        self.guide = ast.Module(cell_text.parse(scope.guide) or [], [])
        self._sorts: dict[str, Sort] = dict(scope.names)
        for node in self.nodes:
            match node:
                case ast.Assign([ast.Name(name)], value):
                    self._sorts[name] = self.sort_of(value)
                case ast.FunctionDef(name):
                    self._sorts[name] = "function"
                case ast.arg(name):
                    self._sorts[name] = "unknown"

    # Text

    def span(self, node: ast.expr | ast.stmt | ast.keyword | ast.arg) -> tuple[int, int]:
        start = self._offset(node.lineno, node.col_offset)
        return start, self._offset(node.end_lineno or 0, node.end_col_offset or 0)

    def _offset(self, number: int, column: int) -> int:
        line = self.lines[number - 1]
        if not line.isascii():  # the tree counts bytes
            column = len(line.encode()[:column].decode())
        return self.line_starts[number - 1] + column

    def text(self, node: ast.expr | ast.stmt | ast.keyword) -> str:
        start, end = self.span(node)
        return self.source[start:end]

    def tight(self, node: ast.expr, needed: int) -> str:
        """Its text, in brackets if it would come apart where `needed` is asked."""
        text = self.text(node)
        if isinstance(node, ast.Tuple) and not text.startswith("("):
            return f"({text})"
        return bracketed(text, level_of(node), needed)

    def joined(self, left: ast.expr, symbol: str, right: ast.expr) -> str:
        needs_left, needs_right = sides(symbol)
        return f"{self.tight(left, needs_left)} {symbol} {self.tight(right, needs_right)}"

    def with_part(self, node: ast.expr, part: ast.expr, text: str, level: int) -> str:
        """The text of `node`, with one expression in it replaced."""
        (start, end), splice = self.span(node), self.splice(part, text, level)
        return self.source[start : splice.start] + splice.text + self.source[splice.end : end]

    # Edits

    def splice(self, node: ast.expr, text: str, level: int = ATOM) -> Splice:
        start, end = self.span(node)
        enclosed = self.source[start - 1 : start] == "(" and self.source[end : end + 1] == ")"
        if isinstance(node, ast.GeneratorExp):  # its brackets may be those of a call
            return Splice(start, end, f"({text})")
        return Splice(start, end, text if enclosed else bracketed(text, level, self._needed_of(node)))

    def replace(
        self,
        node: ast.expr,
        text: str,
        level: int,
        slip: str,
        cost: float,
        subject: str = "",
        opposite: str = "",
    ) -> Edit:
        splice = self.splice(node, text, level)
        if level == ATOM and self._has_own_brackets(node):  # which a name or a call no longer needs
            splice = Splice(splice.start - 1, splice.end + 1, text)
        return Edit(slip, cost, (splice,), self.text(node), splice.text, subject=subject, opposite=opposite)

    def exchange(self, first: ast.expr, second: ast.expr, slip: str, cost: float) -> Edit:
        one, other = self.text(first), self.text(second)
        splices = (self.splice(first, other, level_of(second)), self.splice(second, one, level_of(first)))
        return Edit(slip, cost, splices, one, other, "exchange")

    def _has_own_brackets(self, node: ast.expr) -> bool:
        start, end = self.span(node)
        enclosed = self.source[start - 1 : start] + self.source[end : end + 1] == "()"
        return enclosed and isinstance(self.parents[node], ast.BinOp) and "\n" not in self.text(node)

    def _needed_of(self, node: ast.expr) -> int:
        match parent := self.parents[node]:
            case ast.BinOp(left, op):
                return sides(OPERATORS[type(op)][0])[node is not left]
            case ast.Attribute(head) | ast.Subscript(head) | ast.Call(head) if node is head:
                return ATOM
            case ast.UnaryOp():
                return level_of(parent)
            case ast.Compare() | ast.BoolOp() | ast.IfExp():
                return level_of(parent) + 1
            case ast.Starred():
                return BITS
        return CHOICE

    # Meaning

    @cached_property
    def values(self) -> list[ast.expr]:
        """The expressions that stand for a value: no target, module or name of a called function."""
        return [node for node in self.nodes if isinstance(node, ast.expr) and self._is_value(node)]

    def _is_value(self, node: ast.expr) -> bool:
        parent = self.parents[node]
        return not (
            isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
            or isinstance(node, ast.Slice | ast.Starred | ast.Lambda | ast.GeneratorExp)
            or isinstance(parent, ast.Expr)
            or (isinstance(node, ast.Tuple) and isinstance(parent, ast.Subscript))
            or (isinstance(parent, ast.Call) and parent.func is node)
            or (
                re.match(r"\w*", self.text(node))[0] in MODULES  # type: ignore[index]
                and isinstance(node, ast.Name | ast.Attribute)
                and isinstance(parent, ast.Attribute)
            )
        )

    @cached_property
    def unused_names(self) -> list[str]:
        """Set or received, and never read. They were surely meant to be."""
        names = [node for node in self.nodes if isinstance(node, ast.Name)]
        given = [node.arg for node in self.nodes if isinstance(node, ast.arg)]
        given += [node.id for node in names if isinstance(node.ctx, ast.Store)]
        read = {node.id for node in names if isinstance(node.ctx, ast.Load)} | {self.scope.question, "_"}
        return [name for name in dict.fromkeys(given) if name not in read]

    @cached_property
    def unread_names(self) -> set[str]:
        """Of the notebook's, those that the guide reads and the code does not."""
        guide = {node.id for node in ast.walk(self.guide) if isinstance(node, ast.Name)}
        return (guide & self.scope.names.keys()) - {
            node.id for node in self.nodes if isinstance(node, ast.Name)
        }

    @cached_property
    def has_tables(self) -> bool:
        return self.scope.has_tables or "pandas" in self.source

    def is_result(self, node: ast.expr) -> bool:
        """Whether a statement stores or returns it whole."""
        parent = self.parents[node]
        if isinstance(parent, ast.List | ast.Tuple):
            return self.is_result(parent)
        if isinstance(parent, ast.Call) and (call := applied(parent)) and call.function == "append":
            return node in parent.args
        return isinstance(parent, ast.Assign | ast.AugAssign | ast.Return | ast.ListComp | ast.GeneratorExp)

    def is_position(self, node: ast.expr) -> bool:
        """Whether it is an index, a bound of a slice or of a range, or a term of one."""
        match parent := self.parents[node]:
            case ast.Subscript(value):
                return node is not value
            case ast.Slice() | ast.Call(ast.Name("range") | ast.Attribute(attr="arange")):
                return True
            case ast.BinOp(op=ast.Add() | ast.Sub()) | ast.UnaryOp():
                return self.is_position(parent)
        return False

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """What holds it, the nearest first."""
        while node in self.parents:
            yield (node := self.parents[node])

    def function_of(self, node: ast.AST) -> ast.FunctionDef | None:
        return next((outer for outer in self.around(node) if isinstance(outer, ast.FunctionDef)), None)

    def sort_of_name(self, name: str) -> Sort:
        return self._sorts.get(name, "unknown")

    def sort_of(self, node: ast.expr) -> Sort:
        """A guess, which only spares edits that make no sense."""
        match node:
            case ast.Constant():
                return "number"
            case ast.Name(name):
                return self.sort_of_name(name)
            case ast.List() | ast.Tuple() | ast.ListComp() | ast.Subscript(slice=ast.Slice()):
                return "array"
            case ast.Lambda():
                return "function"
            case ast.UnaryOp(operand=operand):
                return self.sort_of(operand)
            case ast.BinOp(left, op, right) if not isinstance(op, ast.MatMult):
                sorts = {self.sort_of(left), self.sort_of(right)}
                return "array" if "array" in sorts else "number" if sorts == {"number"} else "unknown"
        if call := applied(node):
            whole = not call.call.keywords and len(call.call.args) == (not call.is_method)
            if call.function in REDUCTIONS and whole:
                return "number"
            if call.function in ENTRYWISE:
                return self.sort_of(call.operand)
            if call.function in MAKE_ARRAYS:
                return "array"
        return "unknown"


def _that_compute(node: ast.AST) -> Iterator[ast.AST]:
    """In the order written, without the insides of what only prints."""
    yield node
    match node:
        case ast.JoinedStr() | ast.Expr(ast.Call(ast.Name("print" | "display")) | ast.Constant()):
            return
    for child in ast.iter_child_nodes(node):
        yield from _that_compute(child)
