"""Divides the top level of a file into definitions and effects.

A definition only binds a name, and cannot fail. It is a member of its own, and matters only to code
that names it. Everything else is an effect. The effects together are the member `<module>`, which
every importer runs. In doubt, a statement is an effect.
"""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass

from .members import Function, Member, Members, Statement, dump, without_docstring, yields
from .names import EVERY_NAME, last_name, mentions
from .scope import OPAQUE, SILENT_BASES, UNCERTAIN, Scope, imported_value

# These bear on the test that they decorate and on nothing else.
MARK = re.compile(r"(pytest\.)?mark\.|(unittest\.)?(skip|expectedFailure|(mock\.)?patch)")
# pytest and unittest look for these in a module or a class, without being told.
FOR_THE_FRAMEWORK = re.compile(r"pytest_|pytestmark|collect_ignore|load_tests|(async)?(setup|teardown)", re.IGNORECASE)
# Of the special names of a module, Python itself makes no use of these.
VERSIONS = {"__version__", "__version_tuple__", "__version_info__", "__commit_id__"}
DESCRIPTIONS = VERSIONS | {"__all__", "__author__", "__copyright__", "__email__", "__license__", "__title__"}
# These run when a class is made from the one that has them.
CLASS_HOOKS = {"__init_subclass__", "__class_getitem__", "__mro_entries__", "__prepare__"}
# The standard library looks for methods of these names on objects of any class.
PROTOCOLS = """read read1 readinto readline readlines peek write writelines flush close closed seek tell truncate
    fileno isatty readable writable seekable name mode encoding errors buffer keys items values get pop update
    setdefault copy append extend add clear sort index count send throw aclose asend athrow acquire release locked
    filter format handle level find_spec find_module find_distributions create_module exec_module load_module
    invalidate_caches get_data get_source get_code get_filename is_package get_resource_reader step finalize inverse
    value isoformat utcoffset dst tzname as_integer_ratio numerator denominator real imag encode decode join start
    run cancel cancelled done result exception add_done_callback get_loop default_factory _fields _asdict _is_owned
    end data comment pi doctype start_ns end_ns"""
PROTOCOL_NAMES = set(PROTOCOLS.split())


@dataclass
class Body:
    """The body of the module, or of a class in it."""

    scope: Scope
    # The start of its members' qualified names, such as "Cart.". It is empty for the module.
    prefix: str = ""
    # Whether assignments may have effects, as in a dataclass or an enumeration.
    has_active_fields: bool = False
    # Whether the mere names of its methods matter to other classes, as in a protocol.
    has_active_methods: bool = False
    is_metaclass: bool = False
    holds_tests: bool = False


class TopLevel:
    def __init__(self, tree: ast.Module, holds_tests: bool, is_generated: bool) -> None:
        self.members = Members()
        self.top = self.members.top
        # A build writes such a file, usually to note the version.
        self.is_generated = is_generated
        self.module_scope = Scope()
        self.effects = 0
        self.evaluates_annotations = True
        self.evaluated_annotations: set[str] = set()
        # The statements that only a type checker reads.
        self.unreachable = ""
        self.top.docstring = repr(ast.get_docstring(tree, clean=False))
        self.add_all(without_docstring(tree), Body(self.module_scope, holds_tests=holds_tests))

    def add_all(self, nodes: list[Statement], body: Body) -> None:
        for node in nodes:
            if isinstance(node, Function):
                self.add_function(node, body)
            elif isinstance(node, ast.ClassDef):
                self.add_class(node, body)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self.add_import(node, body)
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                self.add_assignment(node, body)
            elif isinstance(node, ast.If) and is_for_type_checkers(node, body.scope):
                self.unreachable += dump(node)
            elif not is_nothing(node):
                self.add_effect(node, body)

    def add_effect(self, node: Statement, body: Body) -> None:
        self.effects += 1
        place = f"ClassDef {body.prefix}" if body.prefix else ""
        self.members.add(node, self.top, self.top.blocks[0], body.prefix, place)
        is_certain = isinstance(node, ast.Assign | ast.Import | ast.ImportFrom)
        for name in bound_names(node):
            body.scope.bind(name, OPAQUE if is_certain else UNCERTAIN)
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            body.scope.values = {name: UNCERTAIN for name in body.scope.values}

    def add_effect_line(self, line: int, text: str, used: list[object]) -> None:
        """Adds the part of a definition that is not inert."""
        self.effects += 1
        self.top.blocks[0].append((line, text))
        self.members.note_uses(used, self.top)

    def define(self, name: str, kind: str, node: ast.stmt, head: str, body: Body) -> Member:
        member = self.members.member(body.prefix + name, kind)
        # Which of two bindings wins is decided as the top level runs.
        is_rebound = name in body.scope.values and not (kind == "function" and member.head)
        if is_rebound or is_special(name, body):
            self.add_effect_line(node.lineno, f"{body.prefix}{name} {head}", [ast.Name(name, ast.Load())])
        member.head += head
        member.position += self.effects
        if kind != "function":
            member.blocks[0].append((node.lineno, head))
        is_version = name in VERSIONS or (self.is_generated and kind == "constant")
        member.access = "unlisted" if is_version else "named"
        return member

    def add_import(self, node: ast.Import | ast.ImportFrom, body: Body) -> None:
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            self.evaluates_annotations &= all(alias.name != "annotations" for alias in node.names)
        values = [imported_value(node, alias) for alias in node.names]
        if body.prefix or any(value is UNCERTAIN for value in values):
            self.add_effect(node, body)
            return
        for alias, value in zip(node.names, values, strict=True):
            name, origin = alias.asname or alias.name.partition(".")[0], getattr(node, "module", "")
            # `import os` and `import os.path` bind the same.
            if body.scope.values.get(name) is not value or name != alias.name.partition(".")[0]:
                self.define(name, "constant", node, f"import {origin} {alias.name}", body)
            body.scope.bind(name, value)

    def add_assignment(self, node: ast.Assign | ast.AnnAssign, body: Body) -> None:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        names = [target.id for target in targets if isinstance(target, ast.Name)]
        value = body.scope.value_of(node.value) if node.value else UNCERTAIN
        # As its class is made, an attribute's value may be told its name.
        is_active = body.has_active_fields or (bool(body.prefix) and value is OPAQUE)
        if value is UNCERTAIN or len(names) < len(targets) or is_active:
            self.add_effect(node, body)
            return
        if isinstance(node, ast.AnnAssign):
            self.add_annotation(node.annotation, body)
        for name in names:
            constant = self.define(name, "constant", node, dump(node), body)
            if name == "__all__":
                self.top.needs |= {each.lstrip(".") for each in mentions([node.value])}
            else:
                constant.links |= mentions([node.value])
            if body.prefix:
                constant.access = "open"
            body.scope.bind(name, value)

    def add_annotation(self, node: ast.expr | None, body: Body) -> None:
        if node is None or not self.evaluates_annotations or body.scope.is_inert(node):
            return
        text = dump(node)
        has_call = any(isinstance(each, ast.Call) for each in ast.walk(node))
        # An annotation that has been evaluated before will not fail now.
        if has_call or text not in self.evaluated_annotations:
            self.evaluated_annotations.add(text)
            self.add_effect_line(node.lineno, text, [node] if has_call else [])
            self.top.needs |= {name.lstrip(".") for name in mentions([node])}

    def add_function(self, node: Function, body: Body) -> None:
        parts = [value for name, value in ast.iter_fields(node) if name != "body"]
        head = f"{type(node).__name__} {dump(parts)} {yields(node)}"
        is_test = body.holds_tests and node.name.startswith("test")
        is_test &= all(MARK.match(ast.unparse(each)) for each in node.decorator_list)
        defaults = [each for each in [*node.args.defaults, *node.args.kw_defaults] if each]
        links = mentions([defaults, node.decorator_list])
        for default in defaults:
            if not body.scope.is_inert(default):
                self.add_effect_line(default.lineno, dump(default), [default])
        for annotation in annotations_of(node):
            self.add_annotation(annotation, body)
        is_pure = all(self.is_pure_decorator(each, body) for each in node.decorator_list)
        if body.has_active_methods or not (is_pure or is_test):
            # The decorator gets the function, and may do anything with it.
            text = f"{body.prefix}{node.name} {dump(node.decorator_list)}"
            self.add_effect_line(node.lineno, text, [parts])
            self.top.uses.add(node.name)

        function = self.define(node.name, "function", node, head, body)
        self.members.add_function(node, function.name)
        function.docstring += repr(ast.get_docstring(node, clean=False))
        function.links |= links
        decorators = {last_name(each) for each in node.decorator_list}
        if is_test:
            # Its parameters may be names that it looks up.
            function.uses |= links
        if is_test or any(map(is_fixture, node.decorator_list)):
            function.access = "unlisted"
        elif body.prefix and (body.holds_tests or is_called_unnamed(node.name, decorators)):
            function.access = "open"
        if node.name in CLASS_HOOKS or body.is_metaclass:
            function.uses.add(EVERY_NAME)
        is_property = "property" in decorators or "setter" in decorators or "deleter" in decorators
        body.scope.bind(node.name, property if is_property and is_pure else OPAQUE)

    def is_pure_decorator(self, node: ast.expr, body: Body) -> bool:
        if not is_fixture(node):
            return body.scope.is_pure_decorator(node)
        if not isinstance(node, ast.Call):
            return True
        options = node.keywords
        return all(each.arg in ("scope", "params", "ids") and body.scope.is_inert(each.value) for each in options)

    def add_class(self, node: ast.ClassDef, body: Body) -> None:
        parts = [value for name, value in ast.iter_fields(node) if name != "body"]
        stand_in = body.scope.stand_in_for(node)
        bases = [last_name(base.value if isinstance(base, ast.Subscript) else base) for base in node.bases]
        if stand_in is UNCERTAIN:
            computed = [base for base, name in zip(node.bases, bases, strict=True) if not name]
            self.add_effect_line(node.lineno, body.prefix + dump(parts), [node.decorator_list, node.keywords, computed])
            self.top.needs |= {name.lstrip(".") for name in mentions([node.bases])}
            if node.decorator_list or node.keywords:
                self.top.uses.add(node.name)

        member = self.define(node.name, "class", node, dump(parts), body)
        member.docstring += repr(ast.get_docstring(node, clean=False))
        member.links |= {f".{base}" for base in bases if base not in SILENT_BASES}
        holds_tests = body.holds_tests and any("Test" in name for name in [node.name, *bases])
        if holds_tests:
            member.access = "unlisted"
        elif body.prefix or any(map(body.scope.is_library_class, node.bases)):
            member.access = "open"

        inner = Body(Scope(self.module_scope), f"{member.name}.", holds_tests=holds_tests)
        inner.has_active_fields = stand_in is UNCERTAIN
        inner.has_active_methods = "Protocol" in bases
        inner.is_metaclass = any(base == "type" or base.endswith(("Meta", "Metaclass", "EnumType")) for base in bases)
        self.add_all(without_docstring(node), inner)
        is_plain = stand_in is not UNCERTAIN and not CLASS_HOOKS & inner.scope.values.keys()
        body.scope.bind(node.name, stand_in if is_plain else OPAQUE)


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_special(name: str, body: Body) -> bool:
    """Whether Python or the test framework acts on the definition as soon as the file is imported."""
    if body.prefix:
        return name in CLASS_HOOKS or name in ("__slots__", "__test__")
    return (is_dunder(name) and name not in DESCRIPTIONS) or bool(FOR_THE_FRAMEWORK.match(name))


def is_called_unnamed(method: str, decorators: set[str]) -> bool:
    """Whether a method can matter to the users of its class, although the project's code does not name it."""
    is_known = is_dunder(method) or method in PROTOCOL_NAMES or bool(FOR_THE_FRAMEWORK.match(method))
    return is_known or "abstractmethod" in decorators


def is_fixture(decorator: ast.expr) -> bool:
    return ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator) == "pytest.fixture"


def is_nothing(node: Statement) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def is_for_type_checkers(node: ast.If, scope: Scope) -> bool:
    return last_name(node.test) == "TYPE_CHECKING" and not node.orelse and scope.value_of(node.test) is False


def annotations_of(node: Function) -> list[ast.expr | None]:
    return [*(each.annotation for each in ast.walk(node.args) if isinstance(each, ast.arg)), node.returns]


def bound_names(node: ast.AST) -> set[str]:
    """The names that a statement may bind or delete. It may give too many."""
    names: set[str] = set()
    if isinstance(node, ast.AnnAssign) and node.value is None:
        return names
    for each in ast.walk(node):
        if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load):
            names.add(each.id)
        elif isinstance(each, ast.alias):
            names.add(each.asname or each.name.partition(".")[0])
        elif isinstance(each, Function | ast.ClassDef | ast.ExceptHandler) and each.name:
            names.add(each.name)
    return names
