"""Takes the stack where a test first reaches something that the commit changed.

A stack is only read. No code of the project runs for it and no frame is kept, so no test can tell.
"""

from __future__ import annotations

import builtins
import threading
from _thread import get_ident
from collections.abc import Iterable
from types import FrameType
from typing import Any

from .journal import Dependency
from .places import is_importer, module_of
from .tracer import Unit

globals().update(__builtins__=dict(vars(builtins)))

# Something that changed. A function is given as "member", its file and its name.
Destination = Dependency

# The methods of unittest that pytest runs together with a test method.
AROUND_A_CASE = {"setUp", "tearDown", "asyncSetUp", "asyncTearDown"}
# As a destination, this stands for every process that is started.
ANY_PROCESS = ("started", "", "")


class Stacks:
    """The stacks of one process. One from the test function replaces one from an import or a fixture."""

    def __init__(self, wanted: Iterable[Destination], folders: list[str], units: dict[str, Unit | None]) -> None:
        self.wanted = frozenset(wanted)
        # The project's code and the suite's lie in these.
        self.folders = [f"{folder}/" for folder in folders]
        # The unit of each source that has run, by its path.
        self.units = units
        # The destinations for which a stack is still to be taken.
        self.waiting: set[Destination] = set()
        self.taken: dict[Destination, dict[str, Any]] = {}
        self.is_in_case = False
        self.own_thread = get_ident()

    def begin(self, is_in_case: bool) -> None:
        """Waits for every destination, as an import or the test function is about to run."""
        self.is_in_case = is_in_case
        self.waiting.update(self.wanted)

    def end_case(self) -> None:
        self.is_in_case = False
        self.waiting.difference_update(self.taken)

    def take(self, destination: Destination, frame: FrameType) -> None:
        """Keeps the stack that ends at this frame."""
        try:
            is_in_case = self.is_in_case and not is_around_case(frame)
            earlier = self.taken.get(destination)
            if earlier is None or (is_in_case and not earlier["is_in_case"]):
                stack = {"is_in_case": is_in_case, "thread": self.thread_name(), "calls": self.calls(frame)}
                self.taken[destination] = {"destination": destination, **stack}
            if is_in_case or not self.is_in_case:
                self.waiting.discard(destination)
        except Exception:
            # The test is at the limit of recursion, or has replaced a built-in. It must go on as it would have.
            return

    def calls(self, innermost: FrameType) -> list[object]:
        """From the outermost, the unit, function and line of each call, or else the name of its library."""
        calls: list[object] = []
        frame: FrameType | None = innermost
        while frame is not None:
            code = frame.f_code
            unit = self.units.get(code.co_filename)
            file = unit.name if unit else self.within_folders(code.co_filename)
            if file is not None:
                probes = unit.probes_of(code) if unit else None
                # The top level of a file is entered at line 0.
                calls.append((file, probes.name if probes else code.co_name, frame.f_lineno or code.co_firstlineno))
            elif not module_of(frame).startswith("_rtscope") and module_of(frame) != "__main__":
                calls.append(library_of(frame))
            frame = frame.f_back
        return calls[::-1]

    def within_folders(self, path: str) -> str | None:
        return next((path[len(folder) :] for folder in self.folders if path.startswith(folder)), None)

    def thread_name(self) -> str | None:
        """None for the test's own. `current_thread` would register a thread that native code started."""
        if get_ident() == self.own_thread:
            return None
        thread = vars(threading)["_active"].get(get_ident())
        return str(vars(thread).get("_name")) if thread is not None else "unnamed"


def is_around_case(innermost: FrameType) -> bool:
    frame: FrameType | None = innermost
    while frame is not None and frame.f_code.co_name not in AROUND_A_CASE:
        frame = frame.f_back
    return frame is not None


def library_of(frame: FrameType) -> str:
    package = "importlib" if is_importer(frame) else module_of(frame).partition(".")[0]
    return package if package.isidentifier() else "generated code"
