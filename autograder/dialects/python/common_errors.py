"""Recognise the errors that beginners meet most. language/errors.toml puts each in plain words."""

import re
from collections.abc import Collection

ERROR = re.compile(r"`(\w+(?:Error|Exception)\b[^`]*)`")
UNDEFINED = re.compile(r"`NameError: name '(\w+)' is not defined")
# The first that matches counts. Named groups go into the sentence.
COMMON_ERRORS = [
    ("undefined_name", r"NameError: name '(?P<name>\w+)' is not defined"),
    ("unset_local", r"UnboundLocalError: .*?variable '(?P<name>\w+)'"),
    ("caret", r"TypeError: (ufunc 'bitwise_xor'|unsupported operand type\(s\) for \^|Cannot perform 'xor')"),
    ("left_blank", r"(Type|Attribute)Error: .*'ellipsis'"),
    ("none_used", r"(Type|Attribute)Error: .*'NoneType'|TypeError: cannot unpack non-iterable NoneType"),
    ("function_used", r"(Type|Attribute)Error: .*'(function|method|builtin_function_or_method)'"),
    ("array_as_test", r"ValueError: The truth value of an? (array|Series|DataFrame)"),
    (
        "sizes_differ",
        r"ValueError: operands could not be broadcast together with shapes (?P<one>\S+) (?P<other>\S+)",
    ),
    (
        "lengths_differ",
        r"TypeError: expected x and y to have same length|ValueError: .*inconsistent numbers of samples",
    ),
    ("product_sizes", r"ValueError: (matmul: Input operand|shapes .* not aligned)"),
    ("needs_columns", r"ValueError: Expected (a )?2(D|-dimensional)"),
    ("too_many_indices", r"IndexError: (too many indices|invalid index to scalar)"),
    ("out_of_range", r"IndexError: .*(out of range|out of bounds|from empty list)"),
    (
        "not_whole",
        r"TypeError: .*(cannot be interpreted as an integer|indices must be integers)",
    ),
    (
        "not_whole",
        r"IndexError: (only integers|arrays used as indices)",
    ),
    ("list_arithmetic", r"TypeError: (can't multiply sequence|can only concatenate list)"),
    (
        "list_arithmetic",
        r"TypeError: (unsupported operand type\(s\) for [-+*/].*'(list|range)')",
    ),
    (
        "tuple_arithmetic",
        r"TypeError: (unsupported operand type\(s\) for .*'tuple'|can only concatenate tuple)",
    ),
    ("not_callable", r"TypeError: '[\w.]+' object is not callable"),
    ("not_a_sequence", r"TypeError: ('[\w.]*(int|float)\d*' object is not (iterable|subscriptable))"),
    (
        "not_a_sequence",
        r"TypeError: (object of type '[\w.]*(int|float)\d*' has no len)",
    ),
    ("one_number_only", r"TypeError: only (length-1|size-1|0-dimensional) arrays"),
    (
        "one_number_only",
        r"TypeError: type numpy.ndarray doesn't define __round__",
    ),
    ("argument_count", r"TypeError: (?P<name>[\w.]+)\(\) (missing \d+ required|takes .*(given|argument))"),
    (
        "unpacking",
        r"ValueError: (too many|not enough) values to unpack|TypeError: cannot unpack non-iterable",
    ),
    ("no_attribute", r"AttributeError: .* has no attribute '(?P<name>\w+)'"),
    ("unchangeable", r"TypeError: '(tuple|str)' object does not support item"),
    ("no_key", r"KeyError: (?P<name>.{1,60})"),
    ("not_in_list", r"ValueError: .*(is|x) not in list|ValueError: tuple.index"),
    ("empty", r"ValueError: .*(empty sequence|iterable argument is empty|zero-size array)"),
    ("division_by_zero", r"ZeroDivisionError"),
    ("endless_recursion", r"RecursionError"),
    ("indentation", r"(Indentation|Tab)Error"),
    ("unbalanced", r"SyntaxError: (.*was never closed|unmatched|closing parenthesis)"),
    ("colon", r"SyntaxError: expected ':'"),
]


def common_error(error: str, names: Collection[str] = ()) -> tuple[str, dict[str, str]] | None:
    for name, pattern in COMMON_ERRORS:
        if found := re.match(pattern, error):
            return name, {group: text for group, text in found.groupdict().items() if text}
    return None
