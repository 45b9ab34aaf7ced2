"""What every page shares: the templates, and the filters that turn text into HTML."""

import base64
import re
from functools import cache, lru_cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer
from pygments.lexers.r import SLexer

from autograder.reports.markup import to_html

TEMPLATES = Path(__file__).with_name("templates")
LONGEST_CODE = 20_000  # characters
R_LEXER = SLexer(stripnl=False)
LEXER, FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)


def render_page(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def prose(markdown: str, trusted: bool = False) -> Markup:
    """Its headings stay out of the page's outline, and what may scroll can be reached by keyboard."""
    html = re.sub(r"<h[1-6]>(.*?)</h[1-6]>", r"<p><b>\1</b></p>", str(to_html(markdown, trusted=trusted)))
    return Markup(re.sub(r'<(table|div class="formula")', r'<\1 tabindex="0"', html))


def line(markdown: str) -> Markup:
    """A title, which may hold code or a formula."""
    paragraph = re.fullmatch(r"<p>(.*)</p>\n", to_html(markdown))
    return Markup(paragraph[1]) if paragraph else escape(markdown)


@lru_cache(maxsize=1024)
def _highlighted(source: str, kernel: str) -> Markup:
    return Markup(highlight(source, R_LEXER if kernel == "r" else LEXER, FORMATTER).rstrip())


def code(source: str, kernel: str = "python") -> Markup:
    return Markup("<pre><code>{}</code></pre>").format(_highlighted(shortened(source, LONGEST_CODE), kernel))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]} […]"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(prose=prose, line=line, code=code)
    environment.globals["maths_font"] = Markup(
        base64.b64encode((TEMPLATES / "formulas.woff2").read_bytes()).decode()
    )
    return environment
