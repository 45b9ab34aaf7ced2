"""Calls and loops that a question requires or forbids. The grader calls this code, and notebooks hold a copy.

It reads the statements that an answer comes from, with their helper functions, and sees through aliases. It
guides honest students: code that builds a name as it runs gets past it.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any

LOOP = "loop"
TAKE_NAMES = ("getattr", "agg", "aggregate", "apply", "transform")  # as in `table.agg("mean")`

ALTER = ("append", "extend", "insert", "add", "update", "setdefault", "pop", "remove", "sort", "fill", "fit")


class Demands:
    def __init__(self, require: Sequence[str], forbid: Sequence[str], given: Sequence[str]):
        """`given` names the other answers and what given code defines. How those were made does not count."""
        self.require, self.forbid, self.given = require, forbid, given

    def breach(self, cells: Sequence[str], name: str) -> tuple[str, str] | None:
        """The name of a sentence of language/demands.toml, and the call. `cells` are all that ran, in order."""
        statements = [tree for cell in cells for tree in self.parsed(cell)]
        for word, demanded in (("forbidden", self.forbid), ("required", self.require)):
            # A doubt goes to the student: a call may well alter the answer where one is required.
            used = set(self.uses(statements, name, word == "required")) if demanded else set()
            for call in demanded:
                path = re.sub(r"^(np|pd)\.", lambda short: {"np": "numpy.", "pd": "pandas."}[short[1]], call)
                # `numpy.polyfit` is also found in `numpy.lib.polyfit`.
                pattern = r"(.*\.)?" + r"\.(.*\.)?".join(map(re.escape, path.split("."))) + r"(\..*)?"
                found = LOOP in used if call == LOOP else any(re.fullmatch(pattern, use) for use in used)
                if found == (word == "forbidden"):
                    return f"{word}-{LOOP if call == LOOP else 'call'}", call
        return None

    def parsed(self, cell: str) -> list[ast.stmt]:
        if cell.startswith("# @title") and re.match(r".*\ndef check(_form)?\(\):", cell):
            return []
        without_magics = re.sub(r"(?m)^([ \t]*)(%time |[%!].*)", r"\1", cell)
        for source in (cell, without_magics):
            try:
                return ast.parse(source).body
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
        return []

    def uses(self, statements: list[ast.stmt], name: str, generous: bool) -> Iterator[str]:
        """Each loop and dotted name in the statements that give `name` its last value."""
        functions = [tree for tree in statements if isinstance(tree, ast.FunctionDef)]
        altering = None if generous else {tree.name for tree in functions if self.alters_an_argument(tree)}
        changes = [self.changed_by(tree, altering) for tree in statements]
        own, (modules, starred) = set(self.given).union(*changes), self.imports(statements)
        pending, seen, read = [(name, len(statements))], set(), set()
        while pending:
            if (wanted := pending.pop()) in seen:
                continue
            seen.add(wanted)
            for at in reversed(range(wanted[1])):
                if wanted[0] not in changes[at]:
                    continue
                tree = statements[at]
                if at not in read:
                    read.add(at)
                    yield from self.mentions(tree, own | self.local_to(tree), modules, starred)
                    # A function reads the notebook's variables when it is called, which may be later.
                    until = len(statements) if isinstance(tree, ast.FunctionDef | ast.ClassDef) else at
                    pending += [(other, until) for other in self.read_by(tree) if other not in self.given]
                if changes[at][wanted[0]]:
                    break

    def changed_by(self, tree: ast.stmt, altering: set[str] | None) -> dict[str, bool]:
        """The names that it may set or alter, and whether it replaces each."""
        if isinstance(tree, ast.FunctionDef | ast.ClassDef):
            return {tree.name: True}
        changed = {}
        replaces = isinstance(tree, ast.Assign | ast.AnnAssign | ast.Import | ast.ImportFrom)
        for node in ast.walk(tree):
            if isinstance(node, ast.alias):
                changed[node.asname or node.name.partition(".")[0]] = replaces
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                changed |= {
                    name: False for name in self.altered_by(node.value, altering) if name not in changed
                }
            elif isinstance(getattr(node, "ctx", None), ast.Store):
                changed[self.root_of(node)] = replaces and isinstance(node, ast.Name)
        local = self.local_to(tree)
        return {name: whole for name, whole in changed.items() if name not in local}

    def altered_by(self, call: ast.Call, altering: set[str] | None) -> list[str]:
        """Of a call whose result is dropped. `altering` names the functions that do; if None, any call may."""
        root, arguments = self.root_of(call), [self.root_of(argument) for argument in call.args]
        if altering is None:
            return [] if root in ("print", "display") else ["plt", root, *arguments]
        in_place = any(keyword.arg == "inplace" for keyword in call.keywords)
        return (
            [root]
            if in_place or getattr(call.func, "attr", "") in ALTER
            else arguments
            if root in altering
            else []
        )

    def alters_an_argument(self, function: ast.FunctionDef) -> bool:
        changes = (self.changed_by(tree, set()) for tree in function.body)
        altered = {name for change in changes for name, replaced in change.items() if not replaced}
        return any(argument.arg in altered for argument in function.args.args)

    def root_of(self, node: Any) -> str:
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
            node = node.func if isinstance(node, ast.Call) else node.value
        return str(getattr(node, "id", ""))

    def local_to(self, tree: ast.stmt) -> set[str]:
        scopes = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda)]
        scopes += [node.target for node in ast.walk(tree) if isinstance(node, ast.comprehension)]  # type: ignore[misc]
        inside = [node for scope in scopes for node in ast.walk(scope)]
        stored = {
            node.id for node in inside if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        return stored | {node.arg for node in inside if isinstance(node, ast.arg)}

    def read_by(self, tree: ast.stmt) -> set[str]:
        loaded = {
            node.id
            for node in ast.walk(tree)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        }
        return loaded - self.local_to(tree)

    def mentions(
        self, tree: ast.stmt, own: set[str], modules: dict[str, str], starred: list[str]
    ) -> Iterator[str]:
        """A name that the student defines is their `own`, whatever library has one like it."""
        for node in ast.walk(tree):
            if isinstance(node, ast.For | ast.While | ast.comprehension):
                yield LOOP
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                if node.id in modules:
                    yield modules[node.id]
                elif node.id not in own:
                    yield from (f"{module}.{node.id}" for module in ["builtins", *starred])
            elif isinstance(node, ast.Attribute):
                yield f"{self.path_of(node.value, modules)}.{node.attr}"
            elif isinstance(node, ast.Call) and self.path_of(node.func, {}).rpartition(".")[2] in TAKE_NAMES:
                owner = self.path_of(node.args[0], modules) if node.args else ""
                texts = (part for given in node.args + node.keywords for part in ast.walk(given))
                yield from (f"{owner}.{text.value!s}" for text in texts if isinstance(text, ast.Constant))

    def path_of(self, node: ast.expr, modules: dict[str, str]) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self.path_of(node.value, modules)}.{node.attr}"
        return modules.get(node.id, "" if modules else node.id) if isinstance(node, ast.Name) else ""

    def imports(self, statements: list[ast.stmt]) -> tuple[dict[str, str], list[str]]:
        """The full name behind each imported one, and the modules whose names were all imported."""
        modules, starred = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot"}, []
        for node in (node for tree in statements for node in ast.walk(tree)):
            match node:
                case ast.ImportFrom(module, [ast.alias("*")]):
                    starred.append(str(module))
                case ast.ImportFrom(module, names):
                    modules |= {item.asname or item.name: f"{module}.{item.name}" for item in names}
                case ast.Import(names):
                    modules |= {item.asname: item.name for item in names if item.asname}
                    tops = (item.name.partition(".")[0] for item in names if not item.asname)
                    modules |= {top: top for top in tops}
                case ast.Assign([ast.Name(alias)], ast.Name(original)) if original in modules:
                    modules[alias] = modules[original]
        return modules, starred


def breach_of(forms: list[dict[str, Any]], cells: Sequence[str], name: str) -> tuple[str, str] | None:
    """The form names the class, so only the notebooks that need it get a copy."""
    if "demands" not in forms[0]:
        return None
    demands, *arguments = forms[0]["demands"]
    found: tuple[str, str] | None = demands(*arguments).breach(cells, name)
    return found
