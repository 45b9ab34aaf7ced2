"""What people read, in French and English. Each TOML file here holds one topic, languages side by side."""

import tomllib
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "fr")


def phrase(language: str, key: str, /, **values: object) -> str:
    """`phrase("fr", "marking.missing", name="slope")` fills in `missing.fr` of marking.toml."""
    topic, _, name = key.partition(".")
    return phrases(language, topic)[name].format(**values)


@cache
def phrases(language: str, topic: str) -> dict[str, str]:
    return {name: french_spacing(texts[language], language) for name, texts in catalogue(topic).items()}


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
