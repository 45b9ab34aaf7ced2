import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.reports.pages import code, line, prose

PIECES = [
    *(
        "<script>",
        "</script>",
        "<img src=x onerror=a>",
        "<a href='javascript:a'>",
        "$",
        "$$",
        "`",
        "\n\n",
        "{",
        "}",
    ),
    *(r"\text{", r"\href{javascript:a}", r"\operatorname{", "&lt;b&gt;", "![a](", "[a](", ")", "<math>", '"'),
    *("data:image/png;base64,", "data:text/html,a", "https://example.edu/a.png", "javascript:a", "# ", "a"),
]


def soup(html):
    return BeautifulSoup(html, "html.parser")


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"\mathbb E \mathbb{P} \mathbb R", "𝔼ℙℝ"),
        (r"\mathcal H \mathbf 1", "ℋ𝟏"),
        (r"\hat f^*", "fˆ∗"),
        (r"\operatorname*{arg\,min}_c", "argminc"),
        (r"\text{a<b}", "a<b"),
    ],
)
def test_symbols_are_those_that_a_browser_can_draw(latex, shown):
    assert soup(prose(f"${latex}$")).math.get_text() == shown


def test_a_decimal_comma_is_no_operator():
    assert not soup(prose("$1{,}5$")).mo


def test_a_long_formula_can_break_but_not_inside_brackets():
    pieces = soup(prose(r"$$R = \sum_i (y_i - a - b x_i)^2 + |a - b|$$")).select(".formula math")
    assert [piece.get_text() for piece in pieces] == ["R=", "∑i(yi−a−bxi)2+", "|a−b|"]
    assert pieces[1].munder


def test_malformed_latex_is_shown_as_typed():
    assert soup(prose(r"$x^$")).code.get_text() == "x^"


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_text_becomes_a_script_or_a_request(typed):
    for node in soup(prose(typed) + line(typed) + code(typed)).find_all():
        assert node.name != "script"
        assert not any(name.startswith("on") for name in node.attrs)
        assert node.get("src", "data:image/").startswith("data:image/")
        assert node.get("href", "https:").startswith("https:")
