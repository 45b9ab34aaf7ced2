"""Recognise the errors that beginners meet most in R. language/errors.toml puts each in plain words."""

import re
from collections.abc import Collection

from rapidfuzz import fuzz, process

ERROR = re.compile(r"`((?:Error|Syntax error): [^`]*)`")
UNDEFINED = re.compile(r"`Error: (?:object '|could not find function \")([\w.]+)")
NEAR = 75  # out of 100, for a misspelling
PACKAGES = {
    "dplyr": """%>% arrange between bind_rows case_when count desc distinct filter group_by if_else left_join mutate n
        pull rename select slice slice_max slice_min summarise summarize tibble ungroup across""",
    "tidyr": "drop_na pivot_longer pivot_wider replace_na",
    "purrr": "map map_dbl map2 map2_dbl",
    "ggplot2": "aes geom_line geom_point ggplot labs",
}
PACKAGE_OF = {function: package for package, functions in PACKAGES.items() for function in functions.split()}

# The first that is found counts. Named groups go into the sentence.
COMMON_ERRORS = [
    ("python_name", r"(?:object '|function \")(?P<name>True|False|None|len|np\.[\w.]+|math\.[\w.]+)['\"]"),
    ("undefined_name", r"object '(?P<name>[\w.]+)' not found"),
    ("unknown_function", r"could not find function \"(?P<name>[^\"]+)\""),
    ("closure_indexed", r"object of type '(closure|builtin|special)' is not subsettable"),
    ("function_used", r"(invalid 'type' \(|cannot coerce type '|invalid type \()(closure|builtin)"),
    ("dollar_on_vector", r"\$ operator is invalid for atomic vectors"),
    ("not_numeric", r"non-numeric argument|invalid 'type' \((character|list)\)|must be numeric"),
    ("not_numeric", r"'list' object cannot be coerced|invalid argument to unary operator|need numeric data"),
    ("out_of_range", r"subscript out of bounds|attempt to select less than one element"),
    ("too_many_indices", r"incorrect number of (dimensions|subscripts)"),
    ("negative_indices", r"mixed with negative subscripts|can't mix positive and negative"),
    ("no_column", r"undefined columns selected|Column '[^']*' (doesn't exist|is not found|not found)"),
    ("vector_as_test", r"the condition has length > 1|'length = \d+' in coercion to 'logical\(1\)'"),
    ("missing_in_test", r"missing value where TRUE/FALSE needed"),
    ("nothing_there", r"argument is of length zero|replacement has length zero|argument of length 0"),
    ("not_conformable", r"non-conformable"),
    ("unequal_lengths", r"variable lengths differ|differing number of rows|incompatible dimensions"),
    (
        "unequal_lengths",
        r"replacement has \d+ rows?, data has|'x' and 'y' lengths differ|must have same length",
    ),
    ("no_dimensions", r"dim\(X\) must have a positive length|must be an array of at least two dimensions"),
    ("unused_argument", r"unused arguments? \((?P<name>.{1,80})\)"),
    ("absent_argument", r"argument \"(?P<name>[\w.]+)\" is missing, with no default"),
    ("not_callable", r"attempt to apply non-function"),
    ("one_result", r"multi-argument returns are not permitted"),
    ("needs_data_frame", r"'data' must be a data\.frame|numeric 'envir' arg|invalid 'envir' argument"),
    (
        "needs_data_frame",
        r"no applicable method for '(filter|mutate|summarise|select|group_by|arrange|pull)'",
    ),
    ("bad_degree", r"'degree' must be (at least 1|less than number of unique points)"),
    ("not_vectorised", r"evaluation of function gives a result of incorrect length"),
    (
        "bad_target",
        r"invalid \(do_set\) left-hand side|target of assignment expands|invalid assignment target",
    ),
    ("endless_recursion", r"infinite recursion|C stack usage|nested too deeply"),
    ("unclosed_text", r"^Syntax error: unexpected INCOMPLETE_STRING"),
    ("unfinished", r"^Syntax error: unexpected end of input"),
    ("lone_else", r"^Syntax error: unexpected 'else'"),
    ("side_by_side", r"^Syntax error: unexpected (symbol|numeric constant|string constant)"),
    ("unexpected_sign", r"^Syntax error: unexpected '(?P<name>[^' ]+)'"),
    ("unknown_sign", r"^Syntax error: unexpected input"),
]


def common_error(error: str, names: Collection[str] = ()) -> tuple[str, dict[str, str]] | None:
    for cause, pattern in COMMON_ERRORS:
        if found := re.search(pattern, error):
            return _more_exactly(cause, found.groupdict(), names)
    return None


def _more_exactly(cause: str, quoted: dict[str, str], names: Collection[str]) -> tuple[str, dict[str, str]]:
    if cause == "unknown_function" and quoted["name"] in PACKAGE_OF:
        return "package_not_loaded", quoted | {"line": f"library({PACKAGE_OF[quoted['name']]})"}
    if cause in ("undefined_name", "unknown_function") and quoted["name"] not in names:
        near = process.extractOne(
            quoted["name"], sorted(names), scorer=fuzz.ratio, processor=str.lower, score_cutoff=NEAR
        )
        if near:
            return "near_name", quoted | {"near": near[0]}
    return cause, quoted
