"""Markdown as safe HTML, with formulas as MathML, so that a page needs no script and no network."""

import re
from functools import cache, lru_cache
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

MATHML = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom", "menclose"),
    *("mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mtable", "mtr", "mtd"),
}
MATHML_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness"),
    *("width", "minsize", "maxsize", "lspace", "rspace", "columnalign", "movablelimits"),
}
INLINE_IMAGE = re.compile(r"data:image/(png|jpeg);base64,")
LONGEST_FORMULA = 2000  # characters


@lru_cache(maxsize=4096)
def to_html(markdown: str, *, trusted: bool = False) -> Markup:
    """HTML in the text stays text, unless an author wrote it (`trusted`). Either way it is sanitised."""
    html = nh3.clean(
        _parser(trusted).render(markdown),
        tags=nh3.ALLOWED_TAGS | MATHML,
        attributes=nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(MATHML, MATHML_ATTRIBUTES),
        url_schemes={"http", "https", "mailto", "data"},
        attribute_filter=_only_inline_images,
    )
    return Markup(html)


@cache
def _parser(html: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": html}).enable("table")
    return parser.use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_formula)


def _formula(latex: str, options: dict[str, Any]) -> str:
    return _mathml(latex, "block" if options["display_mode"] else "inline")


@lru_cache(maxsize=4096)
def _mathml(latex: str, display: str) -> str:
    try:
        # The converter copies `\text{...}` as it is, so a student's tags would come through.
        if len(latex) <= LONGEST_FORMULA and not re.search(r"\\(?:text|mbox|hbox)\w*\s*\{[^}]*<", latex):
            return convert(latex, display=display)
    except Exception:
        pass  # malformed LaTeX is shown as it was typed
    return f"<code>{escape(latex)}</code>"


def _only_inline_images(tag: str, attribute: str, value: str) -> str | None:
    if tag == "img" and attribute == "src":
        return value if INLINE_IMAGE.match(value) else None
    return None if attribute == "href" and not value.startswith(("http:", "https:", "mailto:")) else value
