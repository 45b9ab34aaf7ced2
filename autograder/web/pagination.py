"""Long lists, a page at a time. `pager` in templates/staff/lists.html shows the links."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import request

T = TypeVar("T")
PER_PAGE = 50


@dataclass(frozen=True)
class Paged(Generic[T]):
    items: Sequence[T]
    number: int
    pages: int
    total: int

    def url(self, number: int) -> str:
        return f"?{urlencode(request.args.to_dict() | {'page': str(number)})}"


def paged(items: Sequence[T]) -> Paged[T]:
    """The page that the address asks for, or the nearest."""
    pages = max(1, math.ceil(len(items) / PER_PAGE))
    number = min(max(1, request.args.get("page", 1, type=int)), pages)
    return Paged(items[(number - 1) * PER_PAGE : number * PER_PAGE], number, pages, len(items))
