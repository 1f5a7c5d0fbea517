"""The file in which every process of a run writes down what it saw, one line for each stage.

A stage is the work between two forks: starting pytest, importing a file, setting up shared fixtures,
or running a test. Its line holds only what is new, and names the stage before it.
"""

from __future__ import annotations

import builtins
import posix
from json import JSONEncoder
from posix import O_APPEND, O_CREAT, O_WRONLY, close, getpid, write
from time import monotonic_ns
from typing import Any

globals().update(__builtins__=dict(vars(builtins)))
open_descriptor = posix.open
as_json = JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

# Its kind, scope and name.
Dependency = tuple[str, str, str]


class Journal:
    def __init__(self, file: str) -> None:
        self.file = file
        self.stage: str | None = None
        # All that this stage and those before it have seen.
        self.known: set[Dependency] = set()
        self.begin_stage()

    def begin_stage(self) -> None:
        self.edges: dict[str, list[int]] = {}
        self.seen: list[Dependency] = []
        self.written: set[str] = set()
        # The paths at which this stage met something that it had not written, and what that was.
        self.found: dict[str, str | None] = {}

    def note(self, dependency: Dependency) -> None:
        if dependency not in self.known:
            self.known.add(dependency)
            self.seen.append(dependency)

    def has_news(self) -> bool:
        return bool(self.edges or self.seen or self.written or self.found)

    def end_stage(self, **more: Any) -> None:
        """Writes the stage down. `more` may hold the result of a test."""
        line = {"before": self.stage, "edges": self.edges, "seen": self.seen, "written": list(self.written)}
        found = [(path, what) for path, what in list(self.found.items()) if what]
        self.stage = f"{getpid()} {monotonic_ns()}"
        self.append({"stage": self.stage, **line, "found": found, **more})
        self.begin_stage()

    def append(self, line: dict[str, Any]) -> None:
        text = f"{as_json(line)}\n".encode("utf-8", "replace")
        file = open_descriptor(self.file, O_WRONLY | O_APPEND | O_CREAT)
        write(file, text)
        close(file)
