"""LaTeX as MathML Core, the part of MathML that every browser draws."""

import html
import re
import unicodedata
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

LONGEST = 2000  # characters of LaTeX
FITS_A_PHONE = 16  # symbols on one line

# Core has no `mathvariant`: these letters are characters of their own, found by their Unicode names.
ALPHABETS = {"double-struck", "script", "fraktur", "bold", "bold-italic", "sans-serif", "monospace"}
# Each accent over one letter, and stretched over several.
ACCENTS = {"^": "ˆ\u0302", "~": "˜\u0303", "¯": "¯\u0332", "―": "¯\u0332"}
SCRIPTS = {"msub", "msup", "msubsup", "munder", "munderover"}
TAKE_LIMITS = {"∑", "∏", "min", "max", "inf", "sup", "lim", "argmin", "argmax"}
LIMITS = {"msub": "munder", "msubsup": "munderover"}
FUNCTIONS = {"log", "ln", "exp", "sin", "cos", "tan"}
BREAK_AFTER = set("=≈≤≥<>+−")
OPENING, CLOSING, BARS = set("([{"), set(")]}"), set("|‖")
TIGHT = {"lspace": "0", "rspace": "0"}
OPERATOR_NAME = re.compile(r"\\operatorname\*?\s*\{([^{}]*)\}|\\arg\s*(?:\\[,!])?\\(min|max)")


@lru_cache(maxsize=4096)
def to_mathml(latex: str, display: str) -> str:
    """Malformed LaTeX is shown as it was typed."""
    try:
        if len(latex) <= LONGEST:
            math = convert_to_element(OPERATOR_NAME.sub(_as_one_word, latex), display=display)
            for node in math.iter():
                node.text = node.text and html.unescape(node.text)
            _to_core(math)
            return _written(_lines(math[0]), display)
    except Exception:
        pass
    return f"<code>{html.escape(latex)}</code>"


def _written(lines: list[Element], display: str) -> str:
    style = ' displaystyle="true"' if display == "block" else ""
    formula = "<wbr>".join(
        f"<math{style}>{tostring(line, 'unicode', short_empty_elements=False)}</math>" for line in lines
    )
    return f'<div class="formula">{formula}</div>' if style else formula


def _as_one_word(match: re.Match[str]) -> str:
    word = re.sub(r"\\.|\s", "", match[1] or f"arg{match[2]}")
    return rf"\operatorname{{{word}}}"


def _to_core(node: Element) -> None:
    for child in node:
        _to_core(child)
    text = node.text or ""
    if (variant := node.get("mathvariant")) in ALPHABETS:
        node.text = "".join(_letter(character, variant or "") for character in text)
        del node.attrib["mathvariant"]
    if node.tag == "mo":
        _space_operator(node, text)
    elif node.tag == "mover" and node[1].text in ACCENTS:
        _place_accent(node)
    elif node.tag in LIMITS and node[0].text in TAKE_LIMITS:
        node.tag = LIMITS[node.tag]
        node[0].set("movablelimits", "true")
    elif node.tag == "mrow" and [child.text for child in node] == [","]:
        node.tag, node.text, node[:] = "mn", ",", []  # `1{,}5`: a decimal comma takes no space
    elif node.tag == "mi" and text in FUNCTIONS:
        node.tag = "mo"
        _space_operator(node, text)
    for script in node[1:] if node.tag in SCRIPTS else ():
        for operator in script.iter("mo"):
            operator.attrib |= TIGHT


def _place_accent(node: Element) -> None:
    if node[0].tag == "mrow" and len(node[0]) == 1:
        node[0] = node[0][0]
    base, accent = node
    wide = len(base) > 0
    node.set("accent", "true")
    accent.text = ACCENTS[accent.text or ""][wide]
    accent.attrib = TIGHT | {"stretchy": str(wide).lower()}


def _space_operator(node: Element, text: str) -> None:
    if text in ("|", "‖", "/", "*", "∗", "⋆", ""):
        node.attrib |= TIGHT
        node.text = text.replace("*", "∗")
    elif text.isalpha():
        node.attrib |= {"lspace": "0.1em", "rspace": "0.15em"}
    if text in OPENING | CLOSING | BARS and ("form" not in node.attrib or "minsize" in node.attrib):
        node.attrib = TIGHT | {"stretchy": "false"}
    elif text in ("⏟", "⏞"):
        node.set("stretchy", "true")


def _letter(character: str, variant: str) -> str:
    name = re.sub(r"LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    style = variant.upper().replace("BOLD-", "BOLD ")
    for candidate in (f"MATHEMATICAL {style} {name}", f"{style} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return character


def _lines(row: Element) -> list[Element]:
    """Browsers never break a formula, so a long one is cut where TeX would: after an operator outside brackets."""
    if len("".join(row.itertext())) <= FITS_A_PHONE:
        return [row]
    lines, depth, bars = [Element("mrow")], 0, 0
    for node in row:
        lines[-1].append(node)
        symbol = node[0].text if node.tag in ("msup", "msub") else node.text
        depth += (symbol in OPENING) - (symbol in CLOSING)
        bars += symbol in BARS
        if depth == bars % 2 == 0 and node.text in BREAK_AFTER and len(lines[-1]) > 1:
            node.set("form", "infix")
            lines.append(Element("mrow"))
    return lines
