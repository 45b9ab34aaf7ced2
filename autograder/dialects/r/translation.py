"""An author's short `lambda`, such as a loss, as a function of R."""

import ast

OPERATORS: dict[type, str] = {
    **{
        ast.Add: "+",
        ast.Sub: "-",
        ast.Mult: "*",
        ast.Div: "/",
        ast.Pow: "^",
        ast.Mod: "%%",
        ast.FloorDiv: "%/%",
    },
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.BitAnd: "&", ast.BitOr: "|", ast.USub: "-", ast.UAdd: "+", ast.Not: "!", ast.Invert: "!"},
}
SAME = ("abs", "exp", "log", "log2", "log10", "sqrt", "sin", "cos", "tan", "tanh", "sign", "floor")
SUMMARIES = ("mean", "median", "sum", "prod", "min", "max")
FUNCTIONS = {name: name for name in (*SAME, *SUMMARIES)} | {
    "where": "ifelse",
    "maximum": "pmax",
    "minimum": "pmin",
    "ceil": "ceiling",
    "len": "length",
    "float": "as.numeric",
}


class Untranslatable(ValueError):
    pass


def as_r_function(source: str) -> str:
    try:
        return _translated(ast.parse(source.strip(), mode="eval").body)
    except Untranslatable as part:
        raise Untranslatable(
            f'`{part}` has no translation in R. Write it too, as in Lambda("...", r="...")'
        ) from None


def _translated(node: ast.expr) -> str:
    match node:
        case ast.Lambda(arguments, body) if not (
            arguments.defaults or arguments.vararg or arguments.kwonlyargs
        ):
            return f"function({', '.join(argument.arg for argument in arguments.args)}) {_translated(body)}"
        case ast.Constant(bool(truth)):
            return str(truth).upper()
        case ast.Constant(int() | float() as number):
            return repr(number)
        case ast.Name(name) | ast.Attribute(ast.Name("np"), "pi" as name):
            return name
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]) if (
            type(operator) in OPERATORS
        ):
            return f"{_operand(left)} {OPERATORS[type(operator)]} {_operand(right)}"
        case ast.UnaryOp(sign, operand):
            return f"{OPERATORS[type(sign)]}{_operand(operand)}"
        case ast.IfExp(test, then, otherwise):
            return f"if ({_translated(test)}) {_translated(then)} else {_translated(otherwise)}"
        case ast.Subscript(entries, ast.Constant(int(index))):
            return f"{_operand(entries)}[{index + 1}]"
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("np"), name), given, []) if name in FUNCTIONS:
            return f"{FUNCTIONS[name]}({', '.join(map(_translated, given))})"
        case ast.Call(ast.Attribute(values, name), [], []) if name in SUMMARIES:
            return f"{name}({_translated(values)})"
    raise Untranslatable(ast.unparse(node))


def _operand(node: ast.expr) -> str:
    is_compound = isinstance(node, ast.BinOp | ast.Compare | ast.UnaryOp | ast.IfExp)
    return f"({_translated(node)})" if is_compound else _translated(node)
