"""What our forms share. A field's label and description are keys of language/pages/."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask_wtf import FlaskForm
from wtforms import FloatField
from wtforms.widgets import TextInput

from autograder.model.errors import Problem
from autograder.services.wrong_call import WrongCall
from autograder.web.context import language
from autograder.web.wording import t, told

DECIMAL = re.compile(r"[+-]?([0-9]{1,9}([.,][0-9]{0,9})?|[.,][0-9]{1,9})")


class Form(FlaskForm):  # type: ignore[misc]
    def __init__(self, **options: Any):
        super().__init__(meta={"locales": [language()]}, **options)

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        """A problem in the block is shown above the form, which keeps what was typed."""
        try:
            yield
        except (Problem, WrongCall) as refusal:
            self.form_errors.append(told(refusal))


class NumberField(FloatField):
    """Takes a decimal comma or point in either language. A browser's own number box drops one of them."""

    widget = TextInput()

    def process_formdata(self, valuelist: list[Any]) -> None:
        typed = "".join(valuelist[:1]).strip().replace("−", "-")
        self.data, self.raw_data = None, [typed] if valuelist else []  # spaces alone are no input
        if typed:
            if not DECIMAL.fullmatch(typed):
                raise ValueError(t("common.not-a-number"))
            self.data = float(typed.replace(",", "."))

    def _value(self) -> str:
        if self.raw_data:
            return str(self.raw_data[0])
        return (
            "" if self.data is None else f"{self.data:.10g}".replace(".", "," if language() == "fr" else ".")
        )
