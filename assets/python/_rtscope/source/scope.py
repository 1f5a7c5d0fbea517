"""Decides whether an expression at the top level is inert: it cannot fail, and has no effect.

An expression is tried out on the values that are certain, which are literals and what comes from the
standard library. Nothing of the project is imported or run for that.
"""

from __future__ import annotations

import abc
import ast
import builtins
import contextlib
import functools
import importlib
import re
import types
import typing
import warnings

# Importing one of these has no effect that a test could notice.
QUIET_MODULES = {"abc", "argparse", "bisect", "collections", "collections.abc", "contextlib", "copy", "dataclasses"}
QUIET_MODULES |= {"datetime", "decimal", "enum", "errno", "fnmatch", "functools", "heapq", "inspect", "io"}
QUIET_MODULES |= {"itertools", "json", "logging", "math", "operator", "os", "os.path", "pathlib", "pickle"}
QUIET_MODULES |= {"platform", "random", "re", "shlex", "shutil", "stat", "string", "subprocess", "sys", "tempfile"}
QUIET_MODULES |= {"textwrap", "threading", "time", "types", "typing", "unittest", "unittest.mock", "warnings"}
QUIET_MODULES |= {"weakref"}

PURE_CALLS = (object, frozenset, tuple, set, list, dict, typing.TypeVar, typing.ParamSpec, re.compile)
# They wrap a function, and neither call it nor keep it anywhere else.
PURE_DECORATORS = (
    property,
    staticmethod,
    classmethod,
    abc.abstractmethod,
    functools.cache,
    functools.lru_cache,
    functools.cached_property,
    contextlib.contextmanager,
    contextlib.asynccontextmanager,
    typing.overload,
    typing.final,
    getattr(typing, "override", typing.final),
)

# A class with one of these bases gets no call from the library for that.
SILENT_BASES = {"object", "Generic", "ABC"}

PLAIN_NODES = ast.Constant | ast.Name | ast.Attribute | ast.Subscript | ast.Tuple | ast.List | ast.Set | ast.Dict
PLAIN_PARTS = ast.UnaryOp | ast.USub | ast.Load | ast.keyword | ast.BinOp | ast.operator


class NotInertError(Exception):
    """The expression may fail or have an effect, for all that can be told."""


class Opaque:
    """A value of which only is known that it exists. Whatever is done with it fails."""

    def __getattribute__(self, name: str) -> object:
        if name == "__class__":
            return Opaque
        raise AttributeError(name)

    def __hash__(self) -> int:
        raise TypeError


OPAQUE = Opaque()
# The value of a name that may or may not be bound.
UNCERTAIN = object()


class Scope:
    """The names that a module or a class has bound so far."""

    def __init__(self, outer: Scope | None = None) -> None:
        self.outer = outer
        self.values: dict[str, object] = {}

    def __getitem__(self, name: str) -> object:
        if name not in self.values:
            return self.outer[name] if self.outer else vars(builtins)[name]
        if self.values[name] is UNCERTAIN:
            raise NotInertError
        return self.values[name]

    def bind(self, name: str, value: object) -> None:
        # Other code may change what a container holds.
        self.values[name] = OPAQUE if isinstance(value, list | dict | set) else value

    def evaluate(self, node: ast.expr) -> object:
        """The value of an inert expression."""
        if not all(self.is_plain(each) for each in ast.walk(node)):
            raise NotInertError
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                code = compile(ast.Expression(node), "<inert>", "eval", dont_inherit=True)
                return eval(code, {"__builtins__": {}}, typing.cast("dict[str, object]", self))
        except Exception as error:
            raise NotInertError from error

    def value_of(self, node: ast.expr) -> object:
        """`UNCERTAIN` if the expression is not inert."""
        try:
            return self.evaluate(node)
        except NotInertError:
            return UNCERTAIN

    def is_inert(self, node: ast.expr) -> bool:
        return self.value_of(node) is not UNCERTAIN

    def is_plain(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Call):
            return is_among(self.value_of(node.func), PURE_CALLS)
        if isinstance(node, ast.Subscript | ast.Attribute) and not self.is_constant(node):
            return False
        if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.BitOr):
            # Anything but modest arithmetic could take long to try out.
            has_numbers = all(type(self.value_of(each)) in (int, float) for each in (node.left, node.right))
            return has_numbers and isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.Div)
        return isinstance(node, PLAIN_NODES | PLAIN_PARTS)

    def is_constant(self, node: ast.Subscript | ast.Attribute) -> bool:
        """Whether the part is there in every process, as an item of `os.environ` is not."""
        owner = self.value_of(node.value)
        if isinstance(node, ast.Subscript):
            return isinstance(owner, type) or type(owner).__module__ == "typing"
        return isinstance(owner, types.ModuleType | type)

    def is_pure_decorator(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Call):
            has_literals = all(isinstance(each.value, ast.Constant) for each in node.keywords)
            is_known = all(each.arg in ("maxsize", "typed") for each in node.keywords)
            return self.value_of(node.func) is functools.lru_cache and has_literals and is_known and not node.args
        if isinstance(node, ast.Attribute) and node.attr in ("getter", "setter", "deleter"):
            return self.value_of(node.value) is property
        return is_among(self.value_of(node), PURE_DECORATORS)

    def is_library_class(self, node: ast.expr) -> bool:
        """Whether that is certainly a class of the standard library, which may call its subclasses' methods."""
        value = self.value_of(node.value if isinstance(node, ast.Subscript) else node)
        value = value if value is OPAQUE else typing.get_origin(value) or value
        return isinstance(value, type) and value.__module__ != __name__ and value.__name__ not in SILENT_BASES

    def stand_in_for(self, node: ast.ClassDef) -> object:
        """An empty class with the same bases. It is `UNCERTAIN` if making the class may fail or have an effect."""
        bases = tuple(self.value_of(base) for base in node.bases)
        if node.decorator_list or node.keywords or any(base is UNCERTAIN or base is OPAQUE for base in bases):
            return UNCERTAIN
        try:
            stand_in = types.new_class(node.name, bases, exec_body=lambda body: body.update(__module__=__name__))
        except Exception:
            return UNCERTAIN
        return stand_in if type(stand_in) in (type, abc.ABCMeta) else UNCERTAIN


def is_among(value: object, known: tuple[object, ...]) -> bool:
    return any(value is each for each in known)


def imported_value(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> object:
    """What an import binds. It is `UNCERTAIN` if the import may fail or have an effect."""
    if isinstance(node, ast.Import):
        if alias.name == "pytest":
            return OPAQUE
        if alias.name not in QUIET_MODULES:
            return UNCERTAIN
        return importlib.import_module(alias.name) if alias.asname else __import__(alias.name)
    if node.level or node.module not in QUIET_MODULES:
        return UNCERTAIN
    if f"{node.module}.{alias.name}" in QUIET_MODULES:
        return importlib.import_module(f"{node.module}.{alias.name}")
    # A name that only the module's `__getattr__` gives is usually deprecated, and warns.
    return vars(importlib.import_module(str(node.module))).get(alias.name, UNCERTAIN)
