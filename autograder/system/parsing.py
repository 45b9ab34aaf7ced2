"""Before Python 3.11.8 and 3.12.2, two threads that parse code at once can raise SystemError (CPython's gh-106905)."""

import ast
import os
import sys
import threading
from functools import cache, wraps
from typing import Any


@cache
def let_threads_parse() -> None:
    """Makes them take turns. It replaces `ast.parse`, because libraries and authors' checks call it too."""
    if sys.version_info >= (3, 12, 2) or (3, 11, 8) <= sys.version_info < (3, 12):
        return
    turn, parse = threading.RLock(), ast.parse
    if sys.platform != "win32":
        os.register_at_fork(before=turn.acquire, after_in_parent=turn.release, after_in_child=turn.release)

    @wraps(parse)
    def parse_in_turn(*arguments: Any, **options: Any) -> Any:
        with turn:
            return parse(*arguments, **options)

    ast.parse = parse_in_turn
