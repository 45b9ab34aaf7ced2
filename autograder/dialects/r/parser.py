"""R source as a tree whose nodes know their place in the text. It follows R's own grammar, gram.y."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

LONGEST_SOURCE = 200_000  # characters
TOKEN = re.compile(
    r"""(?P<space>[^\S\n]+|\#[^\n]*)
    |(?P<newline>\n)
    |(?P<number>0[xX][0-9a-fA-F]+L?|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?[Li]?)
    |(?P<string>[rR](?P<quote>["'])(?P<dashes>-*)[(\[{].*?[)\]}](?P=dashes)(?P=quote)
        |"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<name>`[^`]+`|(?:[^\W\d_]|\.)[\w.]*|_(?!\w))
    |(?P<mark><<-|->>|:::|<-|->|<=|>=|==|!=|&&|\|\||\|>|::|:=|\*\*|\[\[|%[^%\n]*%|[-+*/^<>=!&|~?:$@(){}\[\],;\\])""",
    re.VERBOSE | re.DOTALL,
)
KEYWORDS = {"if", "else", "for", "in", "while", "repeat", "function"}
CONSTANTS = {
    *("TRUE", "FALSE", "NULL", "Inf", "NaN", "break", "next"),
    *("NA", "NA_real_", "NA_integer_", "NA_character_"),
}
# From the loosest to the tightest. "%" stands for every %operator%.
LEVELS = (
    "?",
    "=",
    "<- <<- :=",
    "-> ->>",
    "~",
    "| ||",
    "& &&",
    "!",
    "== != < > <= >=",
    "+ -",
    "* /",
    "% |>",
    ":",
)
BINDING = {mark: level for level, marks in enumerate(LEVELS, 1) for mark in marks.split()}
SIGN = len(LEVELS) + 1
BINARY = {mark: level for mark, level in BINDING.items() if mark != "!"} | {"^": SIGN + 1, "**": SIGN + 1}
UNARY = {"-": SIGN, "+": SIGN, "!": BINDING["!"], "~": BINDING["~"], "?": BINDING["?"]}
FROM_THE_RIGHT = ("=", "<-", "<<-", ":=", "^", "**")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass(frozen=True, slots=True)
class Node:
    """`kind` and what it holds:

    number, string, name, constant   its `text`, without quotes
    unary, binary                    the operator in `text`, and the operands
    call, index                      the function or the object, then the arguments; `text` is ( or [ or [[
    function                         the parameters' defaults, then the body
    if, for, while, repeat           their parts, in the order in which they are written
    block, group                     what is between braces, or between parentheses
    empty                            an argument or a default that is left out
    """

    kind: str
    text: str = ""
    parts: tuple["Node", ...] = ()
    names: tuple[str, ...] = ()  # of the arguments or the parameters; empty where one has none
    start: int = 0
    end: int = 0

    def walk(self) -> Iterator["Node"]:
        """In the order of the text."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.parts)


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


class _Unparsed(Exception):
    pass


def parse(source: str) -> list[Node] | None:
    """The top-level expressions, or None if R would refuse the text."""
    if len(source) > LONGEST_SOURCE:
        return None
    try:
        return _Parser(source).sequence("")
    except (_Unparsed, RecursionError):
        return None


def _tokens(source: str) -> Iterator[Token]:
    at = 0
    while at < len(source):
        if not (found := TOKEN.match(source, at)):
            raise _Unparsed
        if found.lastgroup != "space":
            kind = "mark" if found[0] in KEYWORDS else str(found.lastgroup)
            yield Token(kind, found[0], at, found.end())
        at = found.end()
    yield Token("end", "", at, at)


def _unquoted(text: str) -> str:
    def unescaped(escape: re.Match[str]) -> str:
        digits = escape[1] or escape[2]
        return chr(min(int(digits, 16), 0x10FFFF)) if digits else ESCAPES.get(escape[3], escape[3])

    if text[0] in "rR":
        return text[2:-1].strip("-")[1:-1]
    return re.sub(
        r"\\(?:[uU]\{([0-9a-fA-F]{1,8})\}|u([0-9a-fA-F]{1,4})|(.))", unescaped, text[1:-1], flags=re.DOTALL
    )


class _Parser:
    def __init__(self, source: str):
        self.tokens, self.at, self.end = list(_tokens(source)), 0, 0
        self.open = [""]  # the brackets that we are in

    def peek(self, *, past_lines: bool = False) -> Token:
        at = self.at
        while self.tokens[at].kind == "newline" and (past_lines or self.open[-1] == "("):
            at += 1
        return self.tokens[at]

    def take(self, text: str | None = None) -> Token:
        while (token := self.tokens[self.at]).kind == "newline":
            self.at += 1
        if token.kind == "end" or text not in (None, token.text):
            raise _Unparsed
        self.at, self.end = self.at + 1, token.end
        return token

    def sequence(self, closing: str) -> list[Node]:
        found = []
        while (token := self.peek(past_lines=True)).text != closing:
            if token.text == ";" and closing:
                self.take()
                continue
            found.append(self.expression())
            if self.peek().text == ";":
                self.take()
            elif self.peek().text not in ("\n", closing):
                raise _Unparsed
        return found

    def expression(self, loosest: int = 0) -> Node:
        left = self.operand()
        while (token := self.peek()).kind == "mark":
            mark = token.text
            level = BINARY.get("%" if mark.startswith("%") else mark, -1)
            if mark in ("(", "[", "[["):
                self.take()
                labels, arguments = self.arguments(")" if mark == "(" else "]" * len(mark))
                left = Node(
                    "call" if mark == "(" else "index", mark, (left, *arguments), labels, left.start, self.end
                )
                continue
            if mark in ("$", "@", "::", ":::"):
                self.take()
                right = self.operand()
                if right.kind not in ("name", "string", "group"):
                    raise _Unparsed
            elif level >= loosest:
                self.take()
                right = self.expression(level if mark in FROM_THE_RIGHT else level + 1)
                if level == BINDING["=="] and left.kind == "binary" and BINARY.get(left.text) == level:
                    raise _Unparsed
            else:
                break
            left = Node("binary", mark, (left, right), (), left.start, self.end)
        return left

    def operand(self) -> Node:
        kind, text, start, _ = self.take()
        parts: list[Node] = []
        names: tuple[str, ...] = ()
        if kind != "mark":
            if kind == "string" or text.startswith("`"):
                text = _unquoted(text)
            elif text in CONSTANTS:
                kind = "constant"
        elif text in UNARY:
            kind, parts = "unary", [self.expression(UNARY[text] + 1)]
        elif text == "(":
            kind, parts = "group", [self.inside()]
        elif text == "{":
            self.open.append("{")
            kind, parts = "block", self.sequence("}")
            self.take("}")
            self.open.pop()
        elif text in ("function", "\\"):
            kind = "function"
            names, parts = self.parameters()
            parts.append(self.body())
        elif text in ("if", "for", "while", "repeat"):
            kind, parts = text, self.control(text)
        else:
            raise _Unparsed
        return Node(kind, text, tuple(parts), names, start, self.end)

    def control(self, word: str) -> list[Node]:
        parts = []
        if word != "repeat":
            self.take("(")
            if word == "for":
                parts.append(self.operand())
                self.take("in")
            parts.append(self.inside())
        parts.append(self.body())
        # At the top level, a new line ends the `if`.
        if word == "if" and self.peek(past_lines=len(self.open) > 1).text == "else":
            self.take()
            parts.append(self.body())
        if word == "for" and parts[0].kind != "name":
            raise _Unparsed
        return parts

    def body(self) -> Node:
        return self.expression(BINDING["="])

    def inside(self) -> Node:
        self.open.append("(")
        node = self.expression()
        self.take(")")
        self.open.pop()
        return node

    def parameters(self) -> tuple[tuple[str, ...], list[Node]]:
        self.take("(")
        names, defaults = [], []
        for label, node in zip(*self.arguments(")"), strict=True):
            if not label and node.kind != "name":
                raise _Unparsed
            names.append(label or node.text)
            defaults.append(node if label else Node("empty", start=node.end, end=node.end))
        return tuple(names), defaults

    def arguments(self, closing: str) -> tuple[tuple[str, ...], list[Node]]:
        self.open.append("(")
        labels, nodes = [], []
        more = self.peek().text != closing[0]
        while more:
            label, node = "", self.argument(closing)
            if self.peek().text == "=" and node.kind in ("name", "string", "constant"):
                self.take()
                label, node = node.text, self.argument(closing)
            labels.append(label)
            nodes.append(node)
            if more := self.peek().text == ",":
                self.take()
        for bracket in closing:
            self.take(bracket)
        self.open.pop()
        return tuple(labels), nodes

    def argument(self, closing: str) -> Node:
        if self.peek().text in (",", closing[0]):
            return Node("empty", start=self.end, end=self.end)
        return self.expression(BINDING["="] + 1)
