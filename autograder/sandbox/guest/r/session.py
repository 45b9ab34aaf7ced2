"""An R session inside this process. Only text goes in, and only JSON comes out."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rpy2 import rinterface
from rpy2.rinterface_lib import callbacks, embedded, openrlib

from autograder.sandbox.guest.outputs import Outputs

_HERE = Path(__file__).parent
_OPTIONS = ("R", "--quiet", "--no-save", "--no-restore", "--no-init-file", "--no-site-file", "--no-readline")
_USUAL_STACK, _USABLE = 8 << 20, 0.9
# Our functions see base R alone, whatever the student defines.
_LOAD = """function(files) {
  home <- new.env(parent = baseenv())
  for (file in files) eval(parse(file, keep.source = FALSE, encoding = "UTF-8"), home)
  home
}"""


class Session:
    def __init__(self) -> None:
        self.outputs = Outputs()
        self.on_quit: Callable[[], object] = lambda: None
        callbacks.consolewrite_print = lambda text: self._write("stdout", text)
        callbacks.consolewrite_warnerror = lambda text: self._write("stderr", text)
        callbacks.consoleread = lambda prompt: ""
        callbacks.cleanup = lambda *_: self.on_quit()
        embedded.set_initoptions(_OPTIONS)
        rinterface.initr(interactive=False)
        _watch_the_stack()
        files = [
            *sorted(_HERE.glob("readers/*.R")),
            _HERE / "json.R",
            _HERE / "trials.R",
            _HERE / "session.R",
        ]
        self._home = rinterface.evalr(_LOAD)(rinterface.StrSexpVector(list(map(str, files))))
        self._functions: dict[str, Any] = {}
        self.ask("start")

    def ask(self, function: str, *arguments: str | int) -> Any:
        """Call a function of session.R. Raises RRuntimeError if it does not return."""
        if function not in self._functions:
            self._functions[function] = self._home[function]
        given = (_for_r(item) if isinstance(item, str) else item for item in arguments)
        return json.loads(self._functions[function](*given)[0], strict=False)

    def _write(self, stream: str, text: str) -> None:
        self.outputs.write(stream, text.encode(errors="replace"))


def _for_r(text: str) -> str:
    return text.replace("\0", " ").encode(errors="replace").decode()


def _watch_the_stack() -> None:
    """rpy2 turns this off, and endless recursion would then be a crash where R gives an error."""
    if sys.platform == "linux":
        import resource

        size = resource.getrlimit(resource.RLIMIT_STACK)[0]
        openrlib.rlib.R_CStackLimit = int(
            _USABLE * (_USUAL_STACK if size == resource.RLIM_INFINITY else size)
        )
