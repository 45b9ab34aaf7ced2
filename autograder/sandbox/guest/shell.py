"""An IPython shell that runs cells as a Jupyter kernel does, without its history and messaging."""

import __future__

import ast
import contextlib
import inspect
import linecache
import os
import re
import sys
from collections.abc import Callable
from functools import partial
from types import CodeType
from typing import Any, Protocol, cast

import matplotlib
import numpy as np
from IPython.core.async_helpers import get_asyncio_loop
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.utils.text import SList
from matplotlib.figure import Figure
from traitlets.config import Config

from autograder.sandbox.compiling import Compiled, compile_statement, may_be_a_command, statements_of, unpack
from autograder.sandbox.guest import figures
from autograder.sandbox.guest.outputs import Outputs
from autograder.sandbox.wire import NO_COMMANDS

_TEXT_ONLY = (int, float, bool, str, tuple, list, np.float64, np.int64, np.ndarray)
_INSTALLERS = ("pip", "uv", "conda", "mamba", "micromamba")
_SCRIPTS = ("bash", "sh", "shell", "script", "system", "sx", "!", "python", "python3", "perl", "ruby", "cmd")
_NOT_STARTED = (-1, 127 << 8)  # what `os.system` gives
# As in `ls -l` or `pip install numpy`.
_BARE_COMMAND = re.compile(r"(\w+)(?: +[^ =(].*)?")
_MOST_BARE_COMMANDS = 20
_EXIT = re.compile(r"(exit|quit)(\s*\(.*\))?$")  # IPython keeps no such cell
_FUTURE_FLAGS = __future__.annotations.compiler_flag | __future__.barry_as_FLUFL.compiler_flag


class Listener(Protocol):
    """Is told what happens while a cell runs."""

    def starting(self, code: CodeType) -> None:
        """A top-level statement is about to run."""

    def ended(self, node: ast.stmt | None, last: bool) -> None:
        """It ran, or was left out. A precompiled statement has no `node` until an obstacle is followed."""

    def follows_an_obstacle(self) -> bool: ...

    def fail(self, error: BaseException) -> bool:
        """True if the cell may go on."""

    def refuse_command(self, command: str) -> None: ...


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, update: bool = False, **__: Any) -> None:
        if not update:
            Shell.instance().outputs.display(data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().outputs.clear()


class Shell(InteractiveShell):
    outputs: Outputs
    inputs: tuple[list[str], list[str]]  # IPython's own lists: `In`, and what `%history` shows
    _in_cell = False
    listener: Listener
    execution_count = 1  # in place of a trait, which takes longer to set than most cells do to run

    @classmethod
    def start(cls) -> "Shell":
        config = Config()
        config.HistoryManager.enabled = False
        config.InteractiveShell.display_page = True
        shell: Any = cls.instance(config=config, display_pub_class=_Publisher)
        shell.outputs = Outputs()
        shell.inputs = shell.history_manager.input_hist_parsed, shell.history_manager.input_hist_raw
        sys.stdout, sys.stderr = shell.outputs.stdout, shell.outputs.stderr
        shell.builtin_trap.__enter__()
        shell.push({"exit": sys.exit, "quit": sys.exit}, interactive=False)
        shell.db = {}  # `%cd` and `%store` would write it to disk, outside the scratch folder
        for kind, names in (("line", _INSTALLERS), ("cell", _SCRIPTS)):
            for name in names:
                shell.register_magic_function(partial(shell.system_magic, name), kind, name)
        os.system = partial(shell.os_system, os.system)
        shell.enable_matplotlib()
        shell.display_formatter.formatters["image/png"].for_type(Figure, figures.to_png)
        return cast(Shell, shell)

    def system(self, cmd: str) -> None:
        print(NO_COMMANDS, file=sys.stderr)
        self.listener.refuse_command(cmd)

    def system_magic(self, name: str, line: str, cell: str | None = None) -> None:
        self.system(f"{name} {line}" if cell is None else f"%%{name} {line}\n{cell}")

    def os_system(self, real: Callable[[Any], int], command: Any) -> int:
        """Without confinement it works. With it, it would fail in silence."""
        if (status := real(command)) in _NOT_STARTED:
            self.listener.refuse_command(str(command))
        return status

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        self.system(cmd)
        return SList() if split else ""

    def enable_gui(self, gui: Any = None) -> None:
        """There is no window, so no event loop to join."""

    def enable_matplotlib(self, gui: Any = None) -> Any:
        """Whichever backend a cell asks for, figures are drawn inline."""
        if not (matplotlib.is_interactive() and "inline" in matplotlib.get_backend()):
            super().enable_matplotlib("inline")  # type: ignore[no-untyped-call]
        return None, "inline"

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """IPython passes `exc_tuple` when a value cannot be displayed, which does not fail the cell."""
        error = exc_tuple[1] if exc_tuple else sys.exception()
        if error is not None and self._in_cell and (not exc_tuple or isinstance(error, SyntaxError)):
            self.listener.fail(error)  # one that IPython caught itself, as in `%%capture`
        else:
            print(f"{type(error).__name__}: {error}", file=sys.stderr)

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def remember(self, source: str) -> None:
        """Keep the cell in `In` and `_i`, which some tests read. IPython's way is a third of a short cell's time."""
        if _EXIT.match(source.strip()):
            return
        parsed, raw = self.inputs
        third, second, first = ["", "", "", *raw[-3:]][-3:]
        source = source.rstrip("\n")
        parsed.append(source)
        raw.append(source)
        names = {"_i": first, "_ii": second, "_iii": third, f"_i{self.execution_count}": source}
        self.user_ns.update(names)
        self.user_ns_hidden.update(names)

    def forget(self) -> None:
        for cells in self.inputs:
            cells[:] = [""]
        self.displayhook.flush()
        self.execution_count = 1

    def execute(self, source: str, name: str, statements: int | None, precompiled: bytes) -> None:
        """Run a cell, or only its first statements."""
        result = ExecutionResult(None)
        self.events.trigger("pre_execute")
        self._in_cell = True
        try:
            source = source.replace("\r\n", "\n").replace("\r", "\n")
            linecache.cache[name] = (len(source), None, [line + "\n" for line in source.split("\n")], name)
            if (
                precompiled
                and statements is None
                and self._compiles_as_usual()
                and (code := unpack(precompiled))
            ):
                running = self._run_precompiled(source, code, name)
            else:
                source, tree = self._parse(source, name)
                running = self._run(source, statements_of(tree)[:statements], name)
            if ("await" in source or "async" in source) and self.should_run_async(
                source, transformed_cell=source
            ):
                get_asyncio_loop().run_until_complete(running)
            else:
                with contextlib.suppress(StopIteration):
                    running.send(None)
        except BaseException as error:
            self.listener.fail(error)
        self._in_cell = False
        self.events.trigger("post_execute")
        self.events.trigger("post_run_cell", result)

    def _compiles_as_usual(self) -> bool:
        return not self.compile.flags & _FUTURE_FLAGS and self.ast_node_interactivity != "all"

    def _parse(self, source: str, name: str) -> tuple[str, Any]:
        # Looking for IPython's syntax is slow, and plain Python has none.
        with contextlib.suppress(SyntaxError):
            tree: Any = self.compile.ast_parse(source, name)
            if not any(self._is_bare_command(source, node) for node in tree.body):
                return source, tree
        lines = source.split("\n")
        for _ in range(_MOST_BARE_COMMANDS):
            try:
                python, tree = self._parse_ipython("\n".join(lines), name)
            except SyntaxError as error:
                numbers = [error.lineno or 1] if self._names_a_magic(lines, error.lineno or 1) else []
                if not numbers:
                    raise
            else:
                numbers = [node.lineno for node in tree.body if self._is_bare_command(source, node)]
                if not (numbers := [number for number in numbers if self._names_a_magic(lines, number)]):
                    return python, tree
            for number in numbers:
                lines[number - 1] = f"%{lines[number - 1]}"
        return self._parse_ipython("\n".join(lines), name)

    def _parse_ipython(self, source: str, name: str) -> tuple[str, Any]:
        # IPython drops leading blank lines, which would shift every line number.
        blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
        try:
            source = "\n" * blank_lines + self.transform_cell(source)  # type: ignore[no-untyped-call]
        except SyntaxError as error:
            error.filename, error.lineno = name, (error.lineno or 1) + blank_lines
            raise
        return source, self.compile.ast_parse(source, name)

    def _is_bare_command(self, source: str, node: ast.stmt) -> bool:
        return may_be_a_command(node) and self._names_a_magic(source.split("\n"), node.lineno)

    def _names_a_magic(self, lines: list[str], number: int) -> bool:
        command = _BARE_COMMAND.fullmatch(lines[number - 1].rstrip()) if number <= len(lines) else None
        if not command or command[1] not in self.magics_manager.magics["line"] or command[1] in self.user_ns:
            return False
        return not re.search(rf"\b{command[1]}\b", "\n".join(lines[: number - 1]))  # or it may be a variable

    async def _run(self, source: str, nodes: list[ast.stmt], name: str) -> None:
        for node in nodes:
            last = node is nodes[-1]
            may_show = last or self.ast_node_interactivity == "all"
            code, shown = compile_statement(node, source, name, self.compile.flags, may_show=may_show)
            self.compile.flags |= code.co_flags & _FUTURE_FLAGS
            if not await self._evaluate(code, shown):
                return
            self.listener.ended(node, last)

    async def _run_precompiled(self, source: str, compiled: list[Compiled], name: str) -> None:
        nodes: list[ast.stmt] = []
        for number, (code, shown) in enumerate(compiled):
            if not await self._evaluate(code, shown):
                return
            if not nodes and self.listener.follows_an_obstacle():
                nodes = statements_of(ast.parse(source, name))
            self.listener.ended(nodes[number] if nodes else None, number == len(compiled) - 1)

    async def _evaluate(self, code: CodeType, shown: bool) -> bool:
        """True if the cell may go on."""
        self.listener.starting(code)
        try:
            value = eval(code, self.user_ns)
            if code.co_flags & inspect.CO_COROUTINE:
                value = await value
            if shown and value is not None:
                self._show(value)
        except BaseException as error:
            return self.listener.fail(error)
        return True

    def _show(self, value: object) -> None:
        self.displayhook.update_user_ns(value)
        formatter: Any = self.display_formatter
        if type(value) in _TEXT_ONLY:  # asking a dozen formatters takes longer than most cells
            text = formatter.formatters["text/plain"](value)
            data, metadata = {"text/plain": text}, {}
        else:
            data, metadata = formatter.format(value)
        if data:
            self.outputs.display(data, metadata, self.execution_count)
