"""A piece of an author's text, rendered by Jinja with delimiters that leave LaTeX alone."""

import json
import math
import re
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import jinja2
import jinja2.meta
import numpy as np

from autograder.authoring.blame import show_place
from autograder.authoring.exercise import Place, Question
from autograder.authoring.key import Key
from autograder.authoring.tables.display import as_markdown
from autograder.authoring.tables.record import is_pandas
from autograder.language import numbers
from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.kernel import KERNELS
from autograder.model.note import reason_of

CODE = "python"  # the language of a passage that is code is its kernel
SUPERASSIGNMENT, HIDDEN = "<<-", "\ue003"  # R's operator, which opens no expression of ours
MOST_ROWS = 20  # of a table in prose
LINE_MARK = re.compile("\ue001(\\d+)\ue002")


@dataclass(frozen=True)
class Passage:
    text: str
    place: Place
    language: str

    def render(self, key: Key, *, answers: bool = False, **extra: Any) -> str:
        """Fill in the data and, only if `answers`, the right answers."""
        source = self._for_jinja
        if "<<" not in source and "<%" not in source and "<#" not in source:
            return self.text
        try:
            template, names = _compile(source, self.language)
            questions = key.exercise.questions
            known = [name for name in names if key.is_given(name) or (answers and name in questions)]
            text = template.render(_of_the_kernel(key) | key.pick(known) | extra)
        except Exception as error:
            raise Problem(Message("authoring.fix-and-verify", fault=self._blame(error, key))) from error
        return numbers.localise(text.strip(), self.language).replace(HIDDEN, SUPERASSIGNMENT)

    @property
    def _for_jinja(self) -> str:
        return self.text.replace(SUPERASSIGNMENT, HIDDEN) if self.language == "r" else self.text

    def render_lines(self, key: Key) -> list[tuple[int, str]]:
        """The rendered text in pieces, each with the line of the passage that wrote it, counted from 0."""
        marked = ["\ue0010\ue002"]
        for line, kind, text in _environment(self.language).lex(self._for_jinja):
            if kind == "data":
                rows = enumerate(text.split("\n"), line - 1)
                text = "\n".join(f"\ue001{number}\ue002{row}" for number, row in rows)
            marked.append(text)
        _, *pieces = LINE_MARK.split(replace(self, text="".join(marked)).render(key))
        return [(int(line), text) for line, text in zip(pieces[::2], pieces[1::2], strict=True)]

    def _blame(self, error: Exception, key: Key) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno or 1 for frame in frames if frame.filename in ("<template>", "<unknown>")]
        line = error.lineno if isinstance(error, jinja2.TemplateSyntaxError) else (lines or [1])[-1]
        return Message(
            "authoring.passage-failed",
            place=show_place((self.place[0], self.place[1] + line - 1)),
            label=key.label,
            kind=type(error).__name__,
            error=reason_of(error),
        )


def solution_code(question: Question, key: Key) -> str:
    """The worked solution, in the key's programming language."""
    return Passage(*key.exercise.solution_in(key.kernel, question), key.kernel).render(key)


def given_code(name: str, key: Key) -> Passage:
    return Passage(*key.exercise.given_in(key.kernel, name), key.kernel)


def _of_the_kernel(key: Key) -> dict[str, Any]:
    in_r = key.kernel == "r"
    return {"in_r": in_r, "first_position": key.first, "either": lambda python, r: r if in_r else python}


def table(*rows: Sequence[Any], language: str) -> str:
    """A Markdown table. Each row is (label, values); the first is the header."""
    header, *body = [[label, *(numbers.write(value, language) for value in values)] for label, values in rows]
    # No colon after a space: French spacing would make it a no-break one, and the table would not be one.
    alignment = ["---", *("--:" for _ in header[1:])]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, alignment, *body])


def _as_code(plain: Any) -> str:
    if isinstance(plain, list):
        return f"[{', '.join(map(_as_code, plain))}]"
    return f"float('{plain}')" if isinstance(plain, float) and not math.isfinite(plain) else repr(plain)


def _as_r(plain: Any) -> str:
    if isinstance(plain, list):
        return f"{'rbind' if plain and isinstance(plain[0], list) else 'c'}({', '.join(map(_as_r, plain))})"
    if isinstance(plain, bool):
        return str(plain).upper()
    return json.dumps(plain, ensure_ascii=False).replace("Infinity", "Inf") if plain == plain else "NA"


def _strictly(write: Callable[[Any], str]) -> Callable[[Any], str]:
    return lambda value: str(value) if isinstance(value, jinja2.Undefined) else write(value)


@cache
def _environment(language: str) -> jinja2.Environment:
    def write(value: Any) -> str:
        if language in KERNELS:
            return (_as_code if language == CODE else _as_r)(np.asarray(value).tolist())
        return as_markdown(value, language, MOST_ROWS) if is_pandas(value) else numbers.write(value, language)

    environment = jinja2.Environment(
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        undefined=jinja2.StrictUndefined,
        finalize=_strictly(write),
    )
    environment.globals.update(np=np, table=lambda *rows: table(*rows, language=language))
    environment.filters.update(
        digits=lambda value, count: numbers.write(value, language, f".{count}g"),
        decimals=lambda value, count: numbers.write(value, language, f".{count}f"),
    )
    return environment


@cache
def _compile(text: str, language: str) -> tuple[jinja2.Template, set[str]]:
    environment = _environment(language)
    return environment.from_string(text), jinja2.meta.find_undeclared_variables(environment.parse(text))
