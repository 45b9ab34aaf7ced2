"""A check's value against a student's, without the sandbox, which the contract suite goes through."""

from autograder.authoring.expected import as_expected
from autograder.authoring.form import conform, reader_of
from autograder.authoring.kind import Setting
from autograder.model.plain_data import read_with


def told(returned, value, **arguments):
    """The fault of form, "right", or the feedback's first paragraph. `arguments` are those of the check."""
    expected = as_expected(returned).within(Setting({}, arguments, (1, 2)))
    fault, answer = conform(read_with(reader_of(expected.forms), value), expected.forms[0])
    if fault:
        return fault
    return "right" if expected.accepts(answer) else expected.why_wrong("it", answer, "en").partition("\n")[0]
