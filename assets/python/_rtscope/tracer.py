"""Follows which functions of the project are entered, and which way their conditions go."""

from __future__ import annotations

import json
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

Trace = Callable[[FrameType, str, Any], Any]
# The kind, scope and name of something that changed. For a function, they are "member", its file and its name.
Destination = tuple[str, str, str]


class Probes:
    """One function's edges: its entry, and then for each condition "true" and "false"."""

    def __init__(self, unit: str, name: str, entry: int, choices: list[list[int]]) -> None:
        self.name = name
        self.destination = ("member", unit, name)
        self.entry = entry
        self.edges = set(range(entry, entry + 1 + 2 * len(choices)))
        self.choices = {
            line: (first, last, end, entry + 1 + 2 * nth)
            for nth, (first, last, end) in enumerate(choices)
            for line in range(first, last + 1)
        }

    def follower(self, crossed: set[int]) -> Trace:
        pending: tuple[int, int, int, int] | None = None

        def follow(frame: FrameType, event: str, argument: Any) -> Trace | None:
            nonlocal pending
            if event == "exception":
                if not issubclass(argument[0], StopIteration | StopAsyncIteration):
                    pending = None
                return frame.f_trace
            line = frame.f_lineno if event == "line" else 0
            if pending is not None:
                first, last, end, edge = pending
                if not first <= line <= last:
                    crossed.add(edge if last < line <= end else edge + 1)
                    frame.f_trace_lines = not self.edges <= crossed
            pending = self.choices.get(line) if frame.f_trace_lines else None
            # Naming itself would make a cycle, which a test for leaks would count.
            return frame.f_trace

        return follow


class Unit:
    def __init__(self, name: str, outline_file: str) -> None:
        self.name = name
        self.crossed: set[int] = set()
        self.probes: dict[tuple[int, str], Probes] = {}
        with open_file(outline_file, "rb") as file:
            functions = load_json(file.read())["functions"]
        entry = 0
        for function in functions:
            probes = Probes(name, function["name"], entry, function["choices"])
            self.probes.update({(line, name): probes for line, name in function["starts"]})
            entry += len(probes.edges)

    def probes_of(self, code: CodeType) -> Probes | None:
        line = 1 if code.co_name == "<module>" else code.co_firstlineno
        return self.probes.get((line, code.co_name))


def tracer(
    units: dict[str, Unit | None],
    find_unit: Callable[[str], Unit | None],
    waiting: set[Destination],
    take_stack: Callable[[Destination, FrameType], None],
) -> Trace:
    """The function for `sys.settrace`. It keeps in `units` what `find_unit` says of each path."""

    def on_call(frame: FrameType, _event: str, _argument: Any) -> Trace | None:
        code = frame.f_code
        try:
            unit = units[code.co_filename]
        except KeyError:
            unit = units[code.co_filename] = find_unit(code.co_filename)
        if unit is None:
            return None
        # A lambda or a class body has none: it is part of the code that made it, which has run.
        probes = unit.probes_of(code)
        if probes is None:
            return None
        unit.crossed.add(probes.entry)
        if waiting and probes.destination in waiting:
            take_stack(probes.destination, frame)
        return None if probes.edges <= unit.crossed else probes.follower(unit.crossed)

    return on_call


# A test may have replaced these by the time that it first uses a file.
open_file, load_json = open, json.loads
