"""What people read, in French and English. Each TOML file here holds one topic, languages side by side."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "fr")
_kernel = ContextVar("kernel", default="python")


@contextmanager
def speaking(kernel: str) -> Iterator[None]:
    """Within the block, words are for a student of this programming language: those of r/ outrank the others."""
    before = _kernel.set(kernel)
    try:
        yield
    finally:
        _kernel.reset(before)


def spoken_kernel() -> str:
    return _kernel.get()


def phrase(language: str, key: str, /, **values: object) -> str:
    """`phrase("fr", "marking.missing", name="slope")` fills in `missing.fr` of marking.toml."""
    topic, _, name = key.partition(".")
    return phrases(language, topic)[name].format(**values)


def phrases(language: str, topic: str) -> dict[str, str]:
    return _phrases(language, topic, spoken_kernel())


@cache
def _phrases(language: str, topic: str, kernel: str) -> dict[str, str]:
    entries = catalogue(topic)
    if (Path(__file__).parent / kernel / f"{topic}.toml").exists():
        entries = entries | catalogue(f"{kernel}/{topic}")
    return {name: french_spacing(texts[language], language) for name, texts in entries.items()}


@cache
def catalogue(topic: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((Path(__file__).parent / f"{topic}.toml").read_text(encoding="utf-8"))


def french_spacing(text: str, language: str) -> str:
    """Keep French punctuation on the line of its word."""
    if language != "fr":
        return text
    for mark in ":;?!»%":
        text = text.replace(f" {mark}", f"\u00a0{mark}")
    return text.replace("« ", "«\u00a0")
