"""An IPython shell that runs cells as a Jupyter kernel does, without its history and messaging."""

import ast
import contextlib
import inspect
import linecache
import sys
from collections.abc import Callable
from typing import Any, cast

import matplotlib
import numpy as np
from IPython.core.async_helpers import get_asyncio_loop
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.utils.text import SList
from matplotlib.figure import Figure
from traitlets.config import Config

from autograder.sandbox import figures
from autograder.sandbox.outputs import Outputs
from autograder.sandbox.wire import NO_COMMANDS

_TEXT_ONLY = (int, float, bool, str, tuple, list, np.float64, np.int64, np.ndarray)
_INSTALLERS = ("pip", "uv", "conda", "mamba", "micromamba")
_SCRIPTS = ("bash", "sh", "script", "system", "sx", "!")


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, update: bool = False, **__: Any) -> None:
        if not update:
            Shell.instance().outputs.display(data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().outputs.clear()


class Shell(InteractiveShell):
    outputs: Outputs
    _in_cell = False
    on_error: Callable[[BaseException], None]  # for errors that IPython catches itself, as in `%%capture`

    @classmethod
    def start(cls) -> "Shell":
        config = Config()
        config.HistoryManager.enabled = False
        config.InteractiveShell.display_page = True
        shell: Any = cls.instance(config=config, display_pub_class=_Publisher)
        shell.outputs = Outputs()
        sys.stdout, sys.stderr = shell.outputs.stdout, shell.outputs.stderr
        shell.builtin_trap.__enter__()
        shell.push({"exit": sys.exit, "quit": sys.exit}, interactive=False)
        for kind, names in (("line", _INSTALLERS), ("cell", _SCRIPTS)):
            for name in names:
                shell.register_magic_function(lambda line, cell=None: shell.system(line), kind, name)
        shell.enable_matplotlib()
        shell.display_formatter.formatters["image/png"].for_type(Figure, figures.to_png)
        return cast(Shell, shell)

    def system(self, cmd: str) -> None:
        print(NO_COMMANDS, file=sys.stderr)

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
            self.on_error(error)
        else:
            print(f"{type(error).__name__}: {error}", file=sys.stderr)

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def execute(self, source: str, name: str, statements: int | None, finished: Callable[[], object]) -> None:
        """Run a cell, or only its first statements, calling `finished` between one and the next."""
        result = ExecutionResult(None)
        self.events.trigger("pre_execute")
        self._in_cell = True
        try:
            source, tree = self._parse(source, name)
            running = self._run(source, tree.body[:statements], name, finished)
            if ("await" in source or "async" in source) and self.should_run_async(
                source, transformed_cell=source
            ):
                get_asyncio_loop().run_until_complete(running)
            else:
                with contextlib.suppress(StopIteration):
                    running.send(None)
        except BaseException as error:
            self.on_error(error)
        self._in_cell = False
        self.events.trigger("post_execute")
        self.events.trigger("post_run_cell", result)
        self.execution_count += 1

    def _parse(self, source: str, name: str) -> tuple[str, Any]:
        source = source.replace("\r\n", "\n").replace("\r", "\n")
        linecache.cache[name] = (len(source), None, [line + "\n" for line in source.split("\n")], name)
        # Looking for IPython's syntax is slow, and plain Python has none, unless it is a bare `pwd`.
        if source.strip() not in self.magics_manager.magics["line"]:
            with contextlib.suppress(SyntaxError):
                return source, self.compile.ast_parse(source, name)
        # IPython drops leading blank lines, which would shift every line number.
        blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
        try:
            source = "\n" * blank_lines + self.transform_cell(source)  # type: ignore[no-untyped-call]
        except SyntaxError as error:
            error.filename, error.lineno = name, (error.lineno or 1) + blank_lines
            raise
        return source, self.compile.ast_parse(source, name)

    async def _run(self, source: str, nodes: list[Any], name: str, finished: Callable[[], object]) -> None:
        for node in nodes:
            last = node is nodes[-1]
            shown = isinstance(node, ast.Expr) and (last or self.ast_node_interactivity == "all")
            tree = ast.Expression(node.value) if shown else ast.Module([node], [])
            with self.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
                code = self.compile(tree, name, "eval" if shown else "exec")  # type: ignore[arg-type]
            try:
                value = eval(code, self.user_ns)
            except StopIteration as error:  # leaving a coroutine, it would become a RuntimeError
                return self.on_error(error)
            if code.co_flags & inspect.CO_COROUTINE:
                value = await value
            if shown and value is not None and not _ends_in_semicolon(node, source):
                self._show(value)
            if not last:
                finished()
        return None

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


def _ends_in_semicolon(node: Any, source: str) -> bool:
    line: str = source.split("\n")[node.end_lineno - 1]
    return line.encode()[node.end_col_offset :].lstrip().startswith(b";")
