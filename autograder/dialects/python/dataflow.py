"""Cut a cell into statements that can run alone, and say what each takes and leaves."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from autograder.dialects.python import syntax
from autograder.dialects.step import ANY_NAME, Step
from autograder.sandbox.statement import Statement

DISPLAYS = frozenset({"print", "display", "plt", "ax", "axes", "fig", "check", "check_form", "hint"})
CONVERSIONS = frozenset({"array", "asarray", "float", "int", "list", "tuple", "round"})
# At the margin, and not the rest of a statement that began above.
NEW_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s)\]}#]")
MOST_SALVAGED = 200  # statements of a cell that does not parse


@lru_cache(maxsize=256)
def steps_of(source: str) -> tuple[Step, ...]:
    """Of a cell that does not parse, the statements that do. No text makes this raise."""
    lines = _lines(source)
    if (parsed := syntax.statements(source)) is not None:
        try:
            return tuple(_step(statement) for statement in parsed)
        except (RecursionError, ValueError):
            return ()
    starts = [number for number, line in enumerate(lines) if NEW_STATEMENT.match(line)][:MOST_SALVAGED]
    parts = ("\n" * start + "\n".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)]))
    return tuple(step for part in parts if syntax.statements(part) for step in steps_of(part))


def is_attempt(source: str, name: str) -> bool:
    """Whether the code does more about this answer than leave a placeholder for it."""
    parsed = syntax.statements(source)
    if parsed is None:
        bare = re.sub(rf"#.*|def +{name} *\(.*?\) *:?|\b({name}|return|pass|None)\b", "", source)
        return bool(re.search(r"\w", bare))
    setting = [statement for statement in parsed if name in statement.alters] or parsed
    return not all(_is_placeholder(statement.tree) for statement in setting)


def parts_named(step: Step, name: str) -> dict[str, int | None]:
    """The variables that this answer merely copies, each with its index in it, or None if it is all of it."""
    match syntax.statements(step.source):
        case (Statement(tree=ast.Assign([ast.Name(target)], value)),) if target == name:
            match _unconverted(value):
                case ast.Name(whole):
                    return {whole: None}
                case ast.Tuple(items) | ast.List(items):
                    entries = enumerate(map(_unconverted, items))
                    return {item.id: index for index, item in entries if isinstance(item, ast.Name)}
    return {}


def _lines(source: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", source)


def _step(statement: Statement) -> Step:
    tree = statement.tree
    # `import scipy.stats` sets `scipy`, and adds to what an earlier import gave.
    dotted = {name.partition(".")[0] for name in statement.binds if "." in name}
    changes = statement.alters | dotted | set(_altered_by_calls(tree))
    certain = isinstance(tree, ast.Assign | ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)
    replaces = statement.binds - {ANY_NAME} if certain else frozenset()
    needs = frozenset(_needs([tree], set()))
    defers = any(isinstance(node, ast.FunctionDef | ast.Lambda) for node in ast.walk(tree))
    later = needs if defers else frozenset()
    if isinstance(tree, ast.FunctionDef):
        needs = frozenset(name for node in (tree.args, *tree.decorator_list) for name in _loads(node))
    return Step(ast.unparse(tree), statement.lines, needs, changes, replaces, later)


def _needs(body: list[ast.stmt], known: set[str]) -> Iterator[str]:
    """The names that are read before these statements have surely set them."""
    known = set(known)
    for tree in body:
        match tree:
            case ast.For(target, values, inside, otherwise):
                yield from _loads(values) - known
                yield from _needs(inside, known | _stores(target))
                yield from _needs(otherwise, known)
            case ast.While(test, inside, otherwise) | ast.If(test, inside, otherwise):
                yield from _loads(test) - known
                yield from _needs(inside, known)
                yield from _needs(otherwise, known)
            case _:
                yield from _loads(tree) - known
                if isinstance(tree, ast.Assign):
                    known |= {name for target in tree.targets for name in _stores(target)}


def _loads(node: ast.AST) -> set[str]:
    found = {name for child in ast.iter_child_nodes(node) for name in _loads(child)}
    match node:
        case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)):
            return found | {name}
        case ast.FunctionDef(args=arguments) | ast.Lambda(args=arguments):
            own = {item.arg for item in ast.walk(arguments) if isinstance(item, ast.arg)} | _stores(node)
            shared = {name for item in ast.walk(node) if isinstance(item, ast.Global) for name in item.names}
            return (found - own) | shared | _loads(arguments)
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            own = {name for loop in node.generators for name in _stores(loop.target)}
            return (found - own) | _loads(node.generators[0].iter)
    return found


def _stores(node: ast.AST) -> set[str]:
    return {
        item.id for item in ast.walk(node) if isinstance(item, ast.Name) and isinstance(item.ctx, ast.Store)
    }


def _altered_by_calls(tree: ast.stmt) -> Iterator[str]:
    """A call whose result is dropped is made for its effect, as in `values.pop()` or `shuffle(values)`."""
    if isinstance(tree, ast.FunctionDef | ast.ClassDef):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            path = re.findall(r"\w+", ast.unparse(call.func)) or [""]
            if path[0] in DISPLAYS:
                continue
            if path[0] not in syntax.MODULES or path[-1] == "seed":
                yield path[0]
            if len(path) == 1 or path[-1] in ("shuffle", "fill_diagonal", "put"):
                yield from (argument.id for argument in call.args if isinstance(argument, ast.Name))


def _is_placeholder(tree: ast.stmt) -> bool:
    match tree:
        case ast.Pass() | ast.Raise() | ast.Import() | ast.ImportFrom() | ast.Return(None):
            return True
        case ast.Expr(ast.Constant(value)):
            return value is None or value is ... or isinstance(value, str)
        case ast.Assign(value=ast.AST() as given) | ast.Return(ast.AST() as given):
            with suppress(ValueError, TypeError, RecursionError):
                value = ast.literal_eval(given)
                entries = value if isinstance(value, list | tuple) else [value]
                return all(entry is None or entry is ... or entry == "" for entry in entries)
        case ast.FunctionDef(body=body):
            return all(map(_is_placeholder, body))
    return False


def _unconverted(node: ast.expr) -> ast.expr:
    match node:
        case ast.Call(ast.Name(function) | ast.Attribute(ast.Name("np"), function), [value, *_]) if (
            function in CONVERSIONS
        ):
            return _unconverted(value)
    return node
