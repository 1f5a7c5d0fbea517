"""A source file as functions, each in a form that comments and formatting do not change.

Whatever a `def` does when it is executed belongs to the code around it, and only its body to the
function. So does whatever decides if a call gets as far as the body, such as its parameters.
"""

from __future__ import annotations

import ast
import io
import json
import re
import tokenize
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

TOP_LEVEL = "<module>"
# These bear on the test that they decorate and on nothing else.
MARK = re.compile(r"(pytest\.)?mark\.|(unittest\.)?(skip|expectedFailure|(mock\.)?patch)")

Definition = ast.FunctionDef | ast.AsyncFunctionDef
Choice = ast.If | ast.While | ast.For | ast.AsyncFor | ast.match_case
Nested = ast.stmt | ast.ExceptHandler | ast.match_case


@dataclass
class Function:
    """All the definitions of one qualified name."""

    name: str
    # Each is its code's first line and name.
    starts: list[tuple[int, str]] = field(default_factory=list)
    # Each is a line's number and its canonical text.
    lines: list[tuple[int, str]] = field(default_factory=list)
    # What can be read from the function without calling it.
    details: str = ""
    # The first and last line of a condition, and the last line of the code that it guards.
    choices: list[tuple[int, int, int]] = field(default_factory=list)


class Outliner:
    def __init__(self, holds_tests: bool) -> None:
        self.holds_tests = holds_tests
        self.functions = {TOP_LEVEL: Function(TOP_LEVEL, starts=[(1, TOP_LEVEL)])}

    def add(self, node: Nested, owner: Function, prefix: str, place: str) -> None:
        if isinstance(node, Definition):
            self.define(node, owner, prefix, place)
            return
        line = node.pattern.lineno if isinstance(node, ast.match_case) else node.lineno
        blocks = {name: value for name, value in ast.iter_fields(node) if is_block(value)}
        own = [dump(value) for name, value in ast.iter_fields(node) if name not in blocks]
        owner.lines.append((line, f"{place} {type(node).__name__} {own}"))
        # The body of a class runs in a frame of its own, which is not followed line by line.
        if isinstance(node, Choice) and "ClassDef" not in place:
            owner.choices.extend(choice(node, line))
        if isinstance(node, ast.ClassDef):
            prefix = f"{prefix}{node.name}."
        for name, block in blocks.items():
            for child in block:
                self.add(child, owner, prefix, f"{place}/{type(node).__name__}.{name}")

    def define(self, node: Definition, owner: Function, prefix: str, place: str) -> None:
        name = prefix + node.name
        function = self.functions.setdefault(name, Function(name))
        first = min(each.lineno for each in [node, *node.decorator_list])
        function.starts.append((first, node.name))
        literals = take_literal_defaults(node.args)
        text = ast.get_docstring(node, clean=False)
        parts = [dump(value) for key, value in ast.iter_fields(node) if key != "body"]
        head = f"{place} {prefix} {type(node).__name__} {parts} {text!r} {yields(node)}"
        if owner.name == TOP_LEVEL and self.is_test(node):
            literals += head
        else:
            owner.lines.append((node.lineno, head))
        function.details += literals
        function.lines.append((node.lineno, literals))
        for child in node.body:
            self.add(child, function, f"{name}.", "")

    def is_test(self, node: Definition) -> bool:
        marks = (MARK.match(ast.unparse(each)) for each in node.decorator_list)
        return self.holds_tests and node.name.startswith("test") and all(marks)


def is_block(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(each, Nested) for each in value)


def dump(value: object) -> str:
    if isinstance(value, list):
        return str([dump(each) for each in value])
    return ast.dump(value) if isinstance(value, ast.AST) else repr(value)


def take_literal_defaults(arguments: ast.arguments) -> str:
    """Blanks them: they do nothing until the function is called."""
    taken = []
    for default in [*arguments.defaults, *arguments.kw_defaults]:
        if isinstance(default, ast.Constant):
            taken.append(ascii(default.value))
            default.value = None
    return str(taken)


def yields(node: ast.AST) -> bool:
    children = ast.iter_child_nodes(node)
    own = (each for each in children if not isinstance(each, Definition | ast.Lambda))
    return any(isinstance(each, ast.Yield | ast.YieldFrom) or yields(each) for each in own)


def choice(node: Choice, line: int) -> Iterator[tuple[int, int, int]]:
    """Nothing if it has one way only, or if lines cannot tell its ways apart."""
    if isinstance(node, ast.match_case):
        is_default = isinstance(node.pattern, ast.MatchAs) and node.pattern.pattern is None
        condition: ast.expr | ast.pattern = node.guard or node.pattern
        is_fixed = is_default and node.guard is None
    else:
        condition = node.test if isinstance(node, ast.If | ast.While) else node.iter
        is_fixed = isinstance(condition, ast.Constant) and isinstance(node, ast.If | ast.While)
    last = condition.end_lineno or line
    if not is_fixed and node.body[0].lineno > last:
        yield line, last, node.body[-1].end_lineno or last


def lines_of_code(source: bytes) -> int:
    tokens = tokenize.tokenize(io.BytesIO(source).readline)
    blank = (tokenize.COMMENT, tokenize.ENCODING)
    code = (each for each in tokens if each.type not in blank and each.string.strip())
    return len({line for each in code for line in range(each.start[0], each.end[0] + 1)})


def outline(source: bytes, holds_tests: bool) -> dict[str, Any]:
    outliner = Outliner(holds_tests)
    try:
        # What the compiler objects to anywhere in a file can fail its import.
        with warnings.catch_warnings(record=True) as objections:
            warnings.simplefilter("always")
            compile(source, "<outline>", "exec", dont_inherit=True)
        outliner.functions[TOP_LEVEL].lines.extend((each.lineno, str(each.message)) for each in objections)
        for statement in ast.parse(source).body:
            outliner.add(statement, outliner.functions[TOP_LEVEL], "", "")
        size = lines_of_code(source.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    except (SyntaxError, ValueError, RecursionError, tokenize.TokenError):
        return {"functions": [], "lines_of_code": 0}
    functions = [vars(each) for each in outliner.functions.values()]
    return {"functions": functions, "lines_of_code": size}


def outline_files(files: list[tuple[str, bool, str]]) -> int:
    for path, holds_tests, target in files:
        with open(path, "rb") as source, open(target, "w", encoding="utf-8") as output:
            json.dump(outline(source.read(), holds_tests), output)
    return len(files)
