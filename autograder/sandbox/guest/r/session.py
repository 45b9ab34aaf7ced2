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
_CALL = int(rinterface.RTYPES.LANGSXP)
_DECODER = json.JSONDecoder(strict=False)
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
        self._failed = openrlib.ffi.new("int *")
        self.ask("start")

    def ask(self, function: str, *arguments: str | int) -> Any:
        """Call a function of session.R. Raises RRuntimeError if it does not return."""
        # Through R's C interface: rpy2's wrappers would cost more than most of these functions do.
        r, failed = openrlib.rlib, self._failed
        call = place = r.Rf_protect(r.Rf_allocVector(_CALL, 1 + len(arguments)))
        try:
            r.SETCAR(call, r.Rf_install(function.encode()))
            for item in arguments:
                place = r.CDR(place)
                r.SETCAR(place, _for_r(item) if isinstance(item, str) else r.Rf_ScalarInteger(item))
            told = r.R_tryEval(call, self._home.__sexp__._cdata, failed)
            if failed[0]:
                raise embedded.RRuntimeError(rinterface.baseenv["geterrmessage"]()[0])
            return _DECODER.decode(_text(r.R_CHAR(r.STRING_ELT(told, 0))))
        finally:
            r.Rf_unprotect(1)

    def _write(self, stream: str, text: str) -> None:
        self.outputs.write(stream, text.encode(errors="replace"))


def _for_r(text: str) -> Any:
    r = openrlib.rlib
    return r.Rf_ScalarString(r.Rf_mkCharCE(text.replace("\0", " ").encode(errors="replace"), r.CE_UTF8))


def _text(characters: Any) -> str:
    return str(openrlib.ffi.string(characters).decode(errors="replace"))


def _watch_the_stack() -> None:
    """rpy2 turns this off, and endless recursion would then be a crash where R gives an error."""
    if sys.platform == "linux":
        import resource

        size = resource.getrlimit(resource.RLIMIT_STACK)[0]
        openrlib.rlib.R_CStackLimit = int(
            _USABLE * (_USUAL_STACK if size == resource.RLIM_INFINITY else size)
        )
