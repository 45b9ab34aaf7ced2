"""Tell a misspelt name, which is a slip, from one that is only absent here."""

from collections import Counter
from collections.abc import Iterable


def is_near_miss(name: str, known: Iterable[str]) -> bool:
    """One slip of the fingers away from a known name, or two from a long one.

    Short names and first letters are left alone, or cupy would be a slip for copy, and umap for mmap.
    """
    from rapidfuzz.distance import OSA

    typed = name.casefold()
    for other in known:
        meant = other.casefold()
        if name == other or typed[:1] != meant[:1]:
            continue
        if len(meant) > 4:
            allowed = 1 if len(meant) < 10 else 2
        else:  # only a letter left out or two exchanged, as in "mth" and "maht"
            allowed = 1 if len(meant) == 4 and Counter(typed) <= Counter(meant) else 0
        if OSA.distance(typed, meant) <= allowed:
            return True
    return False
