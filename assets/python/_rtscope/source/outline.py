"""Describes source files to rtscope, as JSON."""

from __future__ import annotations

import ast
import io
import json
import tokenize
import warnings
from typing import Any

from .names import EVERY_NAME, LISTING, LOOKUPS, special_uses
from .top_level import TopLevel


def outline_files(files: list[tuple[str, bool, bool, str]]) -> int:
    for path, holds_tests, is_generated, target in files:
        with open(path, "rb") as source, open(target, "w", encoding="utf-8") as output:
            output.write(json.dumps(outline(source.read(), holds_tests, is_generated), default=sorted))
    return len(files)


def outline(source: bytes, holds_tests: bool, is_generated: bool) -> dict[str, Any]:
    """A file that does not compile has no members."""
    try:
        # What the compiler objects to anywhere in a file can fail its import.
        with warnings.catch_warnings(record=True) as objections:
            warnings.simplefilter("always")
            compile(source, "<outline>", "exec", dont_inherit=True)
        tree = ast.parse(source)
        top_level = TopLevel(tree, holds_tests, is_generated)
        top_level.top.blocks[0].extend((each.lineno, str(each.message)) for each in objections)
        size = lines_of_code(source.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    except (SyntaxError, ValueError, RecursionError, tokenize.TokenError):
        return {"members": [], "lines_of_code": 0, "unreachable": "", "line_numbers": ""}

    nodes = list(ast.walk(tree))
    # Under another name, a function that lists names would go unnoticed.
    renamed = {each.asname for each in nodes if isinstance(each, ast.alias) and each.name in LISTING | LOOKUPS.keys()}
    for member in top_level.members.all.values():
        member.sees |= special_uses(member.uses)
        if member.uses & renamed:
            member.uses.add(EVERY_NAME)
    statements = [(each.lineno, each.end_lineno) for each in nodes if isinstance(each, ast.stmt)]
    expressions = sorted({each.lineno for each in nodes if isinstance(each, ast.expr)})
    return {
        "members": [vars(each) for each in top_level.members.all.values()],
        "lines_of_code": size,
        "unreachable": top_level.unreachable,
        "line_numbers": f"{statements} {expressions}",
    }


def lines_of_code(source: bytes) -> int:
    tokens = tokenize.tokenize(io.BytesIO(source).readline)
    blank = (tokenize.COMMENT, tokenize.ENCODING)
    code = (each for each in tokens if each.type not in blank and each.string.strip())
    return len({line for each in code for line in range(each.start[0], each.end[0] + 1)})
