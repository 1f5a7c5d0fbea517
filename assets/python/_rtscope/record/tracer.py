"""Follows which functions of the project are entered, and which way their conditions go.

Python 3.12 and later have `sys.monitoring`, which stops reporting what is known. Before that there is
only `sys.settrace`, which reports every call. A callback that is near the limit of recursion must not
raise from a frame of its own, so each gives up with `is_lost` instead.
"""

from __future__ import annotations

import _thread
import builtins
import sys
import threading
from collections.abc import Callable
from sys import _getframe, gettrace, settrace
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any

from .journal import Dependency, Journal
from .watched import Watched

if TYPE_CHECKING:
    from .recorder import Recorder

globals().update(__builtins__=dict(vars(builtins)))

Trace = Callable[[FrameType, str, Any], Any]
# A condition's first and last line, the last line that it guards, and its edge for "true".
Choice = tuple[int, int, int, int]
# Python gives the first three to debuggers, to coverage and to profilers.
TOOL_ID = 4


class Probes:
    """One function's edges: its entry, and then for each condition "true" and "false"."""

    def __init__(self, unit: str, name: str, entry: int, choices: list[list[int]], journal: Journal) -> None:
        self.unit, self.name, self.entry, self.journal = unit, name, entry, journal
        self.destination: Dependency = ("member", unit, name)
        self.uncrossed = set(range(entry, entry + 1 + 2 * len(choices)))
        self.choices: dict[int, Choice] = {}
        for nth, (first, last, end) in enumerate(choices):
            self.choices.update(dict.fromkeys(range(first, last + 1), (first, last, end, entry + 1 + 2 * nth)))

    def cross(self, edge: int) -> None:
        if edge in self.uncrossed:
            self.uncrossed.discard(edge)
            self.journal.edges.setdefault(self.unit, []).append(edge)

    def leave(self, choice: Choice, line: int) -> None:
        """Notes that this line ran right after the condition. A return is line 0."""
        first, last, end, edge = choice
        if not first <= line <= last:
            self.cross(edge if last < line <= end else edge + 1)


class Unit:
    def __init__(self, name: str, functions: list[Any], journal: Journal) -> None:
        self.name, self.journal = name, journal
        self.functions = {(line, code): function for function in functions for line, code in function[2]}
        self.probes: dict[str, Probes] = {}

    def probes_of(self, code: CodeType) -> Probes | None:
        """A lambda or a class body has none: it is part of the code that made it."""
        function = self.functions.get((1 if code.co_name == "<module>" else code.co_firstlineno, code.co_name))
        if function is None:
            return None
        name, entry, _, choices = function
        if name not in self.probes:
            self.probes[name] = Probes(self.name, name, entry, choices, self.journal)
        return self.probes[name]


class Monitor:
    """The tracer that uses `sys.monitoring`."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.monitoring: Any = vars(sys)["monitoring"]
        self.disable, self.set_local_events = self.monitoring.DISABLE, self.monitoring.set_local_events
        self.lines_and_return = self.monitoring.events.LINE | self.monitoring.events.PY_RETURN
        # The functions that are followed line by line, by their file, first line and name.
        self.followed: dict[tuple[str, int, str], Probes] = {}
        # The condition that each frame is evaluating, by the frame's hash, which does not keep it alive.
        self.pending: dict[int, Choice] = {}

    def start(self) -> None:
        monitoring, events = self.monitoring, self.monitoring.events
        monitoring.use_tool_id(TOOL_ID, "rtscope")
        monitoring.register_callback(TOOL_ID, events.PY_START, self.on_start)
        monitoring.register_callback(TOOL_ID, events.LINE, self.on_line)
        monitoring.register_callback(TOOL_ID, events.PY_RETURN, self.on_return)
        monitoring.register_callback(TOOL_ID, events.RAISE, self.on_raise)
        monitoring.set_events(TOOL_ID, events.PY_START | events.RAISE)

    def is_in_place(self) -> bool:
        return bool(self.monitoring.get_events(TOOL_ID))

    def on_start(self, code: CodeType, _offset: int) -> object:
        try:
            frame = _getframe(1)
            if frame.f_globals.get("__file__") in self.recorder.ignored_files:
                return self.disable
            probes = self.recorder.on_call(frame)
            if probes is None:
                return self.disable if self.recorder.is_done_with(code) else None
            if probes.uncrossed:
                self.followed[code.co_filename, code.co_firstlineno, code.co_name] = probes
                self.set_local_events(TOOL_ID, code, self.lines_and_return)
            return None if probes.destination in self.recorder.stacks.wanted else self.disable
        except RecursionError:
            self.recorder.is_lost = True
            return None

    def on_line(self, code: CodeType, line: int) -> None:
        try:
            probes, frame = self.followed[code.co_filename, code.co_firstlineno, code.co_name], hash(_getframe(1))
            if frame in self.pending:
                probes.leave(self.pending.pop(frame), line)
            if not probes.uncrossed:
                self.set_local_events(TOOL_ID, code, 0)
            elif line in probes.choices:
                self.pending[frame] = probes.choices[line]
        except (RecursionError, KeyError):
            # A way out of a condition decides no selection.
            return

    def on_return(self, code: CodeType, _offset: int, _value: object) -> None:
        try:
            if self.pending and hash(_getframe(1)) in self.pending:
                probes = self.followed[code.co_filename, code.co_firstlineno, code.co_name]
                probes.leave(self.pending.pop(hash(_getframe(1))), 0)
        except (RecursionError, KeyError):
            return

    def on_raise(self, _code: CodeType, _offset: int, error: BaseException) -> None:
        try:
            if self.pending and not isinstance(error, StopIteration | StopAsyncIteration):
                self.pending.pop(hash(_getframe(1)), None)
        except RecursionError:
            return


class Tracer:
    """The tracer that uses `sys.settrace`."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        ignored_files, on_call = recorder.ignored_files, recorder.on_call

        def trace(frame: FrameType, _event: str, _argument: Any) -> Trace | None:
            try:
                if frame.f_globals.get("__file__") in ignored_files:
                    return None
                probes = on_call(frame)
                return follower(probes) if probes is not None and probes.uncrossed else None
            except RecursionError:
                recorder.is_lost = True
                return None

        self.trace = trace

    def start(self) -> None:
        settrace(self.trace)
        threading.settrace(self.trace)
        for module, name in ((_thread, "start_new_thread"), (_thread, "start_new"), (threading, "settrace")):
            setattr(module, name, Watched(getattr(module, name), self.on_untraced_thread))
        # To a test, it looks as if nothing were tracing.
        vars(sys).update(settrace=self.set_trace, gettrace=self.get_trace)

    def is_in_place(self) -> bool:
        """Python drops a tracer that fails, as it does at the limit of recursion."""
        return gettrace() is self.trace

    def on_untraced_thread(self, *_: object, **_more: object) -> None:
        self.recorder.is_lost = True

    def set_trace(self, trace: Trace | None) -> None:
        is_foreign = trace is not None and trace is not self.trace
        if is_foreign or (trace is None and not self.is_in_place()):
            self.recorder.is_lost = True
        settrace(trace if is_foreign else self.trace)

    def get_trace(self) -> object:
        return None if self.is_in_place() else gettrace()


def follower(probes: Probes) -> Trace:
    """The function that gets the events within one frame."""
    pending: Choice | None = None

    def follow(frame: FrameType, event: str, argument: Any) -> Trace | None:
        nonlocal pending
        try:
            if event == "exception":
                if not issubclass(argument[0], StopIteration | StopAsyncIteration):
                    pending = None
                return frame.f_trace
            line = frame.f_lineno if event == "line" else 0
            if pending is not None:
                probes.leave(pending, line)
                frame.f_trace_lines = bool(probes.uncrossed)
            pending = probes.choices.get(line) if frame.f_trace_lines else None
        except RecursionError:
            # A way out of a condition decides no selection.
            pending = None
        # Naming itself would make a cycle, which a test for leaks would count.
        return frame.f_trace

    return follow
