"""Runs each test as if pytest had been started for it alone.

A process is forked for each file, and imports it; from that, one is forked for each test. So what
ran at import counts for every test of the file, and no test finds a fixture, a cache or a module
that an earlier one has prepared.
"""

from __future__ import annotations

import gc
import json
import math
import os
import select
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from .discovery import with_one_process
from .recorder import Recorder

Result = dict[str, Any]


def in_child(work: Callable[[], Result], seconds: float) -> Result:
    """What `work` returns in a forked process, or else how that ended."""
    sys.stdout.flush()
    sys.stderr.flush()
    with tempfile.TemporaryFile() as answer:
        ended, running = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                own = os.getpid()
                result = json.dumps(work())
                if os.getpid() == own:
                    os.write(answer.fileno(), result.encode())
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(0)
        os.close(running)
        ending = wait(child, ended, seconds)
        os.close(ended)
        answer.seek(0)
        written = answer.read()
    if written:
        return dict(json.loads(written))
    return {"outcome": ending}


def wait(child: int, pipe: int, seconds: float) -> str:
    """The outcome of a test whose process ends so."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        # The pipe tells at once, unless a process that the test left behind holds it open.
        is_closed = bool(select.select([pipe], [], [], 0.1)[0])
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            return "crashed" if os.WIFSIGNALED(status) else "exited"
        if is_closed:
            time.sleep(0.0005)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return "timed_out"


def message_of(report: pytest.TestReport | pytest.CollectReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message) if crash else report.longreprtext.strip().rpartition("\n")[2]


class FileRun:
    """The plugin of the process for one file."""

    def __init__(self, path: Path, limits: dict[str, float], recorder: Recorder, work: str | None) -> None:
        self.path, self.limits, self.recorder = path, limits, recorder
        # Where each generated test gets an empty folder.
        self.work = work
        self.results: dict[str, Result] = {}
        self.reports: list[pytest.TestReport] = []
        self.error: str | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        # The project's options may name further files.
        session.perform_collect([str(self.path)])
        return True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.error = message_of(report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.reports.append(report)
        if report.when == "setup":
            self.recorder.stacks.begin(is_in_case=True)
        # The report of a subtest has a context, and comes while the test still runs.
        elif report.when == "call" and not hasattr(report, "context"):
            self.recorder.stacks.end_case()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        gc.freeze()
        for item in session.items:
            if item.nodeid in self.limits:
                self.results[item.nodeid] = in_child(partial(self.run, item), self.limits[item.nodeid])
        return True

    def run(self, item: pytest.Item) -> Result:
        if self.work is not None:
            os.chdir(tempfile.mkdtemp(dir=self.work))
        self.recorder.is_testing = True
        began = time.perf_counter()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        result: Result = {"outcome": "passed", "duration_ms": math.ceil((time.perf_counter() - began) * 1000)}
        failures = [report for report in self.reports if report.failed]
        if failures:
            result.update(outcome="failed", message=message_of(failures[0]))
        elif any(report.skipped and not hasattr(report, "context") for report in self.reports):
            result.update(outcome="skipped")
        if isinstance(item, pytest.Function):
            self.note_definitions(item)
        return {**result, "trace": self.recorder.result()}

    def note_definitions(self, item: pytest.Function) -> None:
        """Where pytest looked for the test, and read its marks, even if it then skipped it."""
        recorder = self.recorder
        recorder.note("lookup", item.originalname, recorder.within_tree(self.path) or "")
        for owner in getattr(item.cls, "__mro__", ()):
            unit = recorder.within_tree(getattr(sys.modules.get(owner.__module__), "__file__", None))
            if unit in recorder.units:
                recorder.note("lookup", f"{owner.__qualname__}.{item.originalname}", unit)
        function = item.function
        is_own = getattr(function, "__module__", None) == item.module.__name__
        if getattr(function, "__name__", None) != item.originalname or not (is_own or item.cls):
            # It came here by an import or an assignment, from who knows where.
            for unit in list(recorder.units):
                recorder.note("reflection", unit)

    def note_surroundings(self) -> None:
        for folder in [self.path, *self.path.parents][0 if self.path.is_dir() else 1 :]:
            for name in ("conftest.py", "__init__.py"):
                self.recorder.note("presence", self.recorder.within_tree(folder / name))
        if self.path.suffix != ".py":
            self.recorder.note("file", self.recorder.within_tree(self.path))

    def __call__(self, arguments: list[str]) -> Result:
        self.note_surroundings()
        pytest.main([*arguments, str(self.path)], [self])
        missing: Result = {"outcome": "failed", "message": "pytest does not get to it when its file runs alone"}
        if self.error is not None:
            missing.update(message=self.error, trace=self.recorder.result())
        return {"tests": {test: self.results.get(test, missing) for test in self.limits}}


def run_files(request: dict[str, Any], recorder: Recorder) -> dict[str, Result]:
    arguments = with_one_process(request["arguments"])
    # What pytest itself has imported is the framework, on which every test depends anyway.
    recorder.seen.clear()
    recorder.harness_libraries.clear()
    recorder.stacks.begin(is_in_case=False)
    gc.freeze()
    results: dict[str, Result] = {}
    for file, limits in request["files"].items():
        run = FileRun(Path(request["folder"], file), limits, recorder, request["work"])
        found = in_child(partial(run, arguments), sum(limits.values()) + request["import_seconds"])
        results.update(found.get("tests") or dict.fromkeys(limits, found))
    return results
