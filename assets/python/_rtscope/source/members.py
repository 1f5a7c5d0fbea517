"""The members of a file, each in a form that comments and formatting do not change."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from .names import EVERY_NAME, imported_names, mentions, special_uses

TOP_LEVEL = "<module>"

Function = ast.FunctionDef | ast.AsyncFunctionDef
Choice = ast.If | ast.While | ast.For | ast.AsyncFor | ast.match_case
Statement = ast.stmt | ast.ExceptHandler | ast.match_case
# Each line has its number and its canonical text.
Block = list[tuple[int, str]]


@dataclass
class Member:
    """The top level of a file, or all the definitions of one qualified name in it."""

    name: str
    # "top", "function", "class" or "constant". An import counts as a constant.
    kind: str
    # The first line and the name of each code object that runs it.
    starts: list[tuple[int, str]] = field(default_factory=list)
    # The first and last line of each condition, and the last line of the code that it guards.
    choices: list[tuple[int, int, int]] = field(default_factory=list)
    # The code that runs in any case, and then for each choice what runs if it is true and if it is false.
    blocks: list[Block] = field(default_factory=lambda: [[]])
    # What its definition says apart from the body: a signature, a value, or base classes.
    head: str = ""
    docstring: str = ""
    # The remaining fields are those of `Naming` in rtscope's model, which explains them.
    access: str = "local"
    position: int = 0
    uses: set[str] = field(default_factory=set)
    needs: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)
    # What its code looks at that leaves no other sign. See `special_uses`.
    sees: set[str] = field(default_factory=set)


class Members:
    """Collects the members of one file."""

    def __init__(self) -> None:
        self.top = Member(TOP_LEVEL, "top", starts=[(1, TOP_LEVEL)])
        self.all = {(TOP_LEVEL, "top"): self.top}

    def member(self, name: str, kind: str) -> Member:
        return self.all.setdefault((name, kind), Member(name, kind))

    def add_function(self, node: Function, name: str) -> Member:
        """Adds the body. What the `def` itself does belongs to the code around it."""
        function = self.member(name, "function")
        function.starts.append((min(each.lineno for each in [node, *node.decorator_list]), node.name))
        function.blocks[0].append((node.lineno, f"{type(node).__name__} {dump(node.args)}"))
        earlier_uses = set(function.uses)
        self.add_all(without_docstring(node), function, function.blocks[0], f"{name}.", "")
        parameters = {each.arg for each in [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]}
        function.sees |= special_uses(function.uses)
        function.uses -= parameters - earlier_uses
        return function

    def add_all(self, nodes: list[Statement], owner: Member, block: Block, prefix: str, place: str) -> None:
        for node in nodes:
            if_false = self.add(node, owner, block, prefix, place)
            if if_false is not None and isinstance(node, ast.If) and always_leaves(node.body):
                block = if_false

    def add(self, node: Statement, owner: Member, block: Block, prefix: str, place: str) -> Block | None:
        """Adds a statement to the owner's code. If it is a choice, this returns the block for "false"."""
        line = node.pattern.lineno if isinstance(node, ast.match_case) else node.lineno
        nested = {name: value for name, value in ast.iter_fields(node) if is_block(value)}
        own = [value for name, value in ast.iter_fields(node) if name not in nested]
        text = f"{place} {type(node).__name__} {dump(own)}"
        self.note_names(node, own, owner)
        if isinstance(node, Function):
            block.append((line, f"{text} {ast.get_docstring(node, clean=False)!r} {yields(node)}"))
            self.add_function(node, prefix + node.name)
            return None
        block.append((line, text))

        targets = {"body": block, "orelse": block}
        # The body of a class runs in a frame of its own, which is not followed line by line.
        span = choice(node, line) if isinstance(node, Choice) and "ClassDef" not in place else None
        if span is not None:
            owner.choices.append(span)
            targets = {"body": [], "orelse": []}
            owner.blocks.extend(targets.values())
        if isinstance(node, ast.ClassDef):
            prefix = f"{prefix}{node.name}."
        for name, children in nested.items():
            self.add_all(children, owner, targets.get(name, block), prefix, f"{place}/{type(node).__name__}.{name}")
        return targets["orelse"] if span else None

    def note_names(self, node: Statement, parts: list[object], owner: Member) -> None:
        if isinstance(node, ast.Import | ast.ImportFrom):
            self.note_import(node, owner)
            return
        self.note_uses(parts, owner)
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            owner.uses.add(node.target.id)
        # Such a class may join a class of the project to a library's, which can call any of its methods.
        if isinstance(node, ast.ClassDef) and len(node.bases) > 1:
            owner.uses.add(EVERY_NAME)

    def note_uses(self, parts: list[object], owner: Member) -> None:
        owner.uses |= mentions(parts)

    def note_import(self, node: ast.Import | ast.ImportFrom, owner: Member) -> None:
        """An import at the top level needs a name to exist, and leaves its use to the code that names it."""
        names = imported_names(node)
        if owner is not self.top:
            owner.uses |= {f".{name}" for name in names}
            return
        owner.needs |= names
        if "*" in names:
            owner.uses.add(".__all__")
        for alias in node.names:
            if alias.asname not in (None, alias.name) and isinstance(node, ast.ImportFrom):
                constant = self.member(str(alias.asname), "constant")
                constant.access = "named"
                constant.links.add(f".{alias.name}")


def without_docstring(node: Function | ast.ClassDef | ast.Module) -> list[Statement]:
    return list(node.body[0 if ast.get_docstring(node, clean=False) is None else 1 :])


def is_block(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(each, Statement) for each in value)


def always_leaves(block: list[ast.stmt]) -> bool:
    return isinstance(block[-1], ast.Return | ast.Raise | ast.Continue | ast.Break)


def dump(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(dump(each) for each in value)}]"
    return ast.dump(value) if isinstance(value, ast.AST) else repr(value)


def yields(node: ast.AST) -> bool:
    children = ast.iter_child_nodes(node)
    own = (each for each in children if not isinstance(each, Function | ast.Lambda))
    return any(isinstance(each, ast.Yield | ast.YieldFrom) or yields(each) for each in own)


def choice(node: Choice, line: int) -> tuple[int, int, int] | None:
    """`None` if it has one way only, or if lines cannot tell its ways apart."""
    if isinstance(node, ast.match_case):
        is_default = isinstance(node.pattern, ast.MatchAs) and node.pattern.pattern is None
        condition: ast.expr | ast.pattern = node.guard or node.pattern
        is_fixed = is_default and node.guard is None
    else:
        condition = node.test if isinstance(node, ast.If | ast.While) else node.iter
        is_fixed = isinstance(condition, ast.Constant) and isinstance(node, ast.If | ast.While)
    last = condition.end_lineno or line
    if is_fixed or node.body[0].lineno <= last:
        return None
    return line, last, node.body[-1].end_lineno or last
