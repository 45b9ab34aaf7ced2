"""What the prose of a notebook says, in French or English."""

import base64
import mimetypes
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from autograder.language.message import Message
from autograder.model.saved import SavedCell
from autograder.model.submission import MB

LARGEST_IMAGE_MB = 2
PLOT_VERBS = "plot|draw|visuali[sz]e|trace[rz]|représente[rz]|dessine[rz]|visualise[rz]"
VERBS = (
    "compute|calculate|find|write|implement|define|estimate|fit|determine|give|store|count|complete|create|build|"
    "derive|deduce|solve|predict|train|evaluate|compare|simulate|select|remove|drop|add|make|use|report|test|check|"
    "(?:calcul|trouv|implément|programm|estim|ajust|détermin|donn|stock|compt|complét|cré|entraîn|évalu|compar|"
    "simul|supprim|ajout|utilis|vérifi|affich|cod|test)e[rz]|écri(?:re|vez)|défini(?:r|ssez)|construi(?:re|sez)|"
    "(?:en )?dédui(?:re|sez)"
)
CLAUSE = r"(?:^[\W\d]*(?:\w\) )?|[.:,;)*]\s+|\b(?:and|then|now|et|puis|please)\s+)"
REQUEST = re.compile(
    rf"(?im)\?[\s*_]*(?:$|\s[A-ZÀ-Ü])|^\W*(?:question|exerci[sc]e|task|q)\s*\d|{CLAUSE}(?:{VERBS}|{PLOT_VERBS})\s"
)
PLOT_REQUEST = re.compile(rf"(?i)\b(?:{PLOT_VERBS}|histogram\w*|graphique|nuage)\b")
OFFER = re.compile(
    r"(?i)\b(?:run (?:the|this)|provided?|(?:is|are) given|helper|set-?up|(?:cell|code|function) below|"
    r"following (?:cell|code|function)|exécute[rz]|fournie?s?|(?:cellule|code|fonction) (?:ci-dessous|suivante?))\b"
)
ANSWER_LABEL = re.compile(
    r"(?im)^[#>*_ ]*(?:answer|solution|réponse|corrigé|correction|interpr[eé]tation)[*_\s]*(?:[:.][*_]*|$)"
)
HEADING = re.compile(r"(?m)^#{1,6} +(.*?)[ #]*$")
FENCED = re.compile(r"(?ms)^```.*?^```")
LINK = re.compile(
    r"""(?P<open>(?P<image>!)?\[[^\]\n]*\]\(<?|(?P<tag><img\b[^>]*?\bsrc=["']?))"""
    r"""(?P<target>[^)"'>\n]+?)(?=\s+["']|\s+\w+=|[)"'>])"""
)
CODE_OR_FORMULA = re.compile(r"(?s)(```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$)")
COMMON_WORDS = {
    "en": {"the", "of", "and", "is", "in", "to", "with", "that", "for", "this", "what", "compute"},
    "fr": {"le", "la", "les", "des", "de", "du", "et", "est", "une", "dans", "pour", "que", "avec"},
}


def is_request(text: str) -> bool:
    return bool(REQUEST.search(FENCED.sub("", text)))


def offers_code(text: str) -> bool:
    return bool(OFFER.search(text))


def comments_in(code: str) -> str:
    return "\n".join(re.findall(r"#+ (.*)", code))


def opening_comment(code: str) -> str:
    match = re.match(r"\s*(?:#.*\n\s*)*", code)
    return comments_in(match[0]) if match else ""


def language_of(text: str, usual: str) -> str:
    words = re.findall(r"\w+", text.lower())
    counts = {language: sum(word in common for word in words) for language, common in COMMON_WORDS.items()}
    return max(counts, key=lambda language: (counts[language], language == usual))


def names_in(text: str) -> set[str]:
    """Those that are written as code, alone or as a call."""
    return set(re.findall(r"`(\w+)(?:\([^`]*\))?`", text))


def headings_in(text: str) -> list[re.Match[str]]:
    fenced = [range(*block.span()) for block in FENCED.finditer(text)]
    return [found for found in HEADING.finditer(text) if all(found.start() not in block for block in fenced)]


def without_region(text: str, label: str) -> tuple[str, str]:
    """The text outside nbgrader's `BEGIN label` and `END label` lines, and the text between them."""
    pieces = re.split(rf"(?ms)^[^\n]*BEGIN {label}[^\n]*\n?(.*?)(?:^[^\n]*END {label}[^\n]*$|\Z)", text)
    return "".join(pieces[::2]).strip(), "\n\n".join(pieces[1::2]).strip()


def quotes(text: str, values: Iterable[float]) -> bool:
    """Whether it gives one of these values, to three digits or more."""
    written = re.findall(r"(?<![\w.,/+])\d+[.,]\d+", re.sub(r"data:[^\s)\"']+", "", text).replace("{,}", ","))
    for number in (found.replace(",", ".") for found in written):
        decimals = len(number.partition(".")[2])
        is_precise = len(number.replace(".", "").lstrip("0")) >= 3
        if is_precise and any(f"{abs(value):.{decimals}f}" == number for value in values):
            return True
    return False


def with_images(saved: SavedCell, folder: Path) -> tuple[str, list[str]]:
    """The text with its images inside it, since a student gets one file, and what could not be brought in."""
    lost: list[str] = []

    def brought_in(link: re.Match[str]) -> str:
        target = unquote(link["target"].strip())
        if re.match(r"(?!attachment:)[a-z]{2,}:|#|//", target):
            return link[0]
        if not (link["image"] or link["tag"]):
            lost.append(Message("importing.dead-link", target=target))
            return link[0]
        if address := _as_address(target, saved, folder):
            return f"{link['open']}{address}"
        lost.append(Message("importing.image-left-out", target=target, limit=LARGEST_IMAGE_MB))
        return link[0]

    pieces = CODE_OR_FORMULA.split(saved.source)
    pieces[::2] = [LINK.sub(brought_in, piece) for piece in pieces[::2]]
    return "".join(pieces), lost


def _as_address(target: str, saved: SavedCell, folder: Path) -> str:
    for kind, content in saved.attachments.get(target.removeprefix("attachment:"), {}).items():
        return f"data:{kind};base64,{''.join(content.split())}"
    path, kind = folder / target, mimetypes.guess_type(target)[0] or ""
    if kind.startswith("image/") and path.is_file() and path.stat().st_size <= LARGEST_IMAGE_MB * MB:
        return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
    return ""
