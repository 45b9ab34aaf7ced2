"""Compare names, headers and ids as people and platforms variously write them."""

import re
import unicodedata
from functools import lru_cache


def words(text: str) -> list[str]:
    """In lower case, without accents or apostrophes."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    kept = "".join(letter for letter in letters if not unicodedata.combining(letter) and letter not in "'’")
    return re.findall(r"[^\W_]+", kept)


@lru_cache(maxsize=16384)  # pages sort the class by it
def squashed(text: str) -> str:
    return "".join(words(text))


def same_name(one: str, other: str) -> bool:
    """In any order, and perhaps without a middle name."""
    shorter, longer = sorted((set(words(one)), set(words(other))), key=len)
    return squashed(one) == squashed(other) or (len(shorter) > 1 and shorter <= longer)


def loose_id(id: str) -> str:
    """Spreadsheets drop the leading zeros of a number, and platforms ignore letter case."""
    if id.isdigit():
        return id.lstrip("0") or "0"
    return unicodedata.normalize("NFC", id).casefold()
