"""The names that a piece of code mentions.

A mention is spelt by what it can refer to. `rate` is a name of the code's own module, `@rate` is an
attribute of `self` or `cls`, and `.rate` is an attribute of anything, which may be another module.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

# Code that mentions this can come upon any definition, as it lists names or computes them.
EVERY_NAME = "*"

# With a literal for a name, each of these is like an attribute. The number is the place of that argument.
LOOKUPS = {"getattr": 1, "hasattr": 1, "delattr": 1, "getattr_static": 1, "attrgetter": 0, "methodcaller": 0}
LOOKUPS |= {"setattr": 1}
LISTING = {"dir", "vars", "globals", "locals", "help", "__dict__", "__getattribute__", "__subclasses__"}
LISTING |= {"__globals__", "f_globals", "f_locals", "__annotations__", "get_annotations", "get_type_hints"}
LISTING |= {"getmembers", "getmembers_static", "classify_class_attrs", "getclosurevars", "get_overloads"}
LISTING |= {"pydoc", "render_doc", "doctest", "testmod", "DocTestSuite", "DocTestFinder", "rlcompleter"}
LISTING |= {"run_path", "run_module", "resolve_name", "dictConfig", "fileConfig", "register_instance"}
LISTING |= {"BaseConfigurator", "DictConfigurator", "new_class"}
LISTING |= {"TestLoader", "defaultTestLoader", "PluginManager", "pluginmanager", "get_objects", "get_referents"}
# These are common as names of methods, and list nothing then.
ONLY_AS_BUILT_INS = {"dir", "vars", "globals", "locals", "help", "setattr"}

# These take a name, or a dotted path that ends in one, as one of their first two arguments.
PATCHING = {"patch", "setattr", "delattr", "spy"}
# These evaluate a string as code.
CONDITIONS = {"skipif", "xfail"}
# With each of these, the standard library or pytest reads the special name that is its value.
READING = dict.fromkeys(["getdoc", "onecmd", "cmdloop", "do_help", "shortDescription", "system_methodHelp"], "__doc__")
READING |= {"TextTestRunner": "__doc__", "importorskip": "__version__"}
# The `repr` of what these give has a line number.
WITH_LINE_IN_REPR = {
    "_getframe",
    "currentframe",
    "tb_frame",
    "__code__",
    "create_task",
    "ensure_future",
    "current_task",
}
SEEING_LINES = {"lineno", "f_lineno", "tb_lineno", "co_firstlineno", "__firstlineno__", "co_lines", "co_positions"}
SEEING_LINES |= {"getlineno", "getrepr", "walk_tb", "walk_stack", "formatwarning", "findCaller", "getframeinfo"}
SEEING_CODE = {"co_code", "co_consts", "co_names", "co_varnames", "co_nlocals", "get_instructions", "Bytecode", "dis"}
SEEING_STATUS = {"st_size", "st_mode"}
# SQLite opens an attached database by itself.
ATTACHING = "<attach>"

WORD = re.compile(r"[^\W\d]\w*")
# A word in a sentence is no name, unless it is a field to be formatted.
FIELD = re.compile(r"\{[^{}\s]*\}|%\(\w+\)")
ATTACH = re.compile(r"""(?i)\battach\s+(database\b|['"?:%{]|$)""")
MANGLED = re.compile(r"_[^\W_]\w*?(__\w+)")


def mentions(parts: list[object]) -> set[str]:
    """`parts` are nodes and lists of them. Anything else is passed over."""
    names: set[str] = set()
    # The names of the lookups that are only ever called with a literal.
    literal_lookups: set[ast.AST] = set()
    for node in walk(parts):
        if isinstance(node, ast.Call):
            names |= names_in_call(node)
            if has_literal_name(node):
                literal_lookups.add(node.func)
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.Attribute):
            is_own = isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")
            names.add(("@" if is_own else ".") + node.attr)
            if mangled := MANGLED.fullmatch(node.attr):
                names.add(f".{mangled[1]}")
        elif isinstance(node, ast.MatchClass):
            names.update(f".{name}" for name in node.kwd_attrs)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            names.update(names_in_text(node.value))
        if lists_names(node) and node not in literal_lookups:
            names.add(EVERY_NAME)
    names |= {f".{READING[name]}" for name in {name.lstrip(".@") for name in names} & READING.keys()}
    return names


def walk(parts: list[object]) -> Iterator[ast.AST]:
    """Each node comes before those within it."""
    for part in parts:
        if isinstance(part, list):
            yield from walk(part)
        elif isinstance(part, ast.AST):
            yield from ast.walk(part)


def last_name(node: ast.AST) -> str:
    """`c` of both `c` and `a.b.c`."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def names_in_call(call: ast.Call) -> set[str]:
    """The names that the standard library or pytest looks up for this call."""
    function, arguments = last_name(call.func), call.args
    owner = last_name(call.func.value) if isinstance(call.func, ast.Attribute) else ""
    if function in CONDITIONS:
        values = [*arguments, *(each.value for each in call.keywords if each.arg == "condition")]
        texts = [each.value for each in values if isinstance(each, ast.Constant) and isinstance(each.value, str)]
        return {mark + word for text in texts for word in WORD.findall(text) for mark in ("", ".")}
    if owner == "patch" and function == "multiple":
        return {f".{each.arg}" if each.arg else EVERY_NAME for each in call.keywords}
    if function in PATCHING or (owner, function) == ("patch", "object"):
        # The second argument of a plain `patch` is the replacement.
        names = arguments[: 1 if function == "patch" else 2]
        return set() if any(map(ends_in_literal_name, names)) else {EVERY_NAME}
    # A class that is made so may join a class of the project to a library's.
    return {EVERY_NAME} if function == "type" and len(arguments) == 3 else set()


def ends_in_literal_name(node: ast.expr) -> bool:
    if isinstance(node, ast.JoinedStr | ast.BinOp):
        end = node.right if isinstance(node, ast.BinOp) else [node, *node.values][-1]
        return isinstance(end, ast.Constant) and "." in str(end.value)
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def has_literal_name(call: ast.Call) -> bool:
    place = LOOKUPS.get(last_name(call.func))
    return place is not None and len(call.args) > place and isinstance(call.args[place], ast.Constant)


def lists_names(node: ast.AST) -> bool:
    name = last_name(node)
    if isinstance(node, ast.Attribute):
        # The dictionary of an instance holds no definition.
        is_of_instance = name == "__dict__" and last_name(node.value) == "self"
        if is_of_instance or name in ONLY_AS_BUILT_INS:
            return False
    return name in LISTING or name in LOOKUPS


def names_in_text(text: str) -> set[str]:
    """A string may be a name or a dotted path, as for `getattr` and `mock.patch`, or a format with fields."""
    is_sentence = len(text.split(maxsplit=1)) > 1
    pieces = FIELD.findall(text) if is_sentence else [text]
    names = {f".{word}" for piece in pieces for word in WORD.findall(piece)}
    if ATTACH.search(text):
        names.add(ATTACHING)
    return names


def imported_names(node: ast.Import | ast.ImportFrom) -> set[str]:
    """What a `from` import asks a module for. A plain import asks only for files."""
    return {alias.name for alias in node.names} if isinstance(node, ast.ImportFrom) else set()


def special_uses(names: set[str]) -> set[str]:
    """What code with these mentions may look at: "lines", "code", "status" of listed files, or "anything"."""
    plain = {name.lstrip(".@") for name in names}
    kinds = {"lines": SEEING_LINES, "code": SEEING_CODE, "status": SEEING_STATUS, "anything": {ATTACHING}}
    seen = {kind for kind, telling in kinds.items() if plain & telling}
    # pytest's format for captured logs has line numbers.
    if {"caplog", "text"} <= plain or ("repr" in plain and plain & WITH_LINE_IN_REPR):
        seen.add("lines")
    return seen
