"""Turns pytest's reports into results, and notes what pytest itself used to run a test."""

from __future__ import annotations

import math
import sys
from collections.abc import Container, Iterator
from time import perf_counter
from typing import Any

import pytest

from ..record.recorder import Recorder
from ..source.names import EVERY_NAME
from .starting import Plugin, path_of


class Reporting(Plugin):
    """A plugin that runs tests and reports them."""

    def __init__(self, request: dict[str, Any], recorder: Recorder) -> None:
        super().__init__(request)
        self.recorder = recorder
        self.reports: list[pytest.TestReport] = []
        # The reports of the files and folders that are skipped or cannot be imported.
        self.uncollected: dict[str, pytest.CollectReport] = {}
        self.began = 0.0

    def name_among(self, item: pytest.Item, known: Container[str]) -> str:
        name, by_place = self.names_of(item)
        return by_place if name not in known and by_place in known else name

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.uncollected[report.nodeid] = report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.reports.append(report)
        if report.when == "setup":
            self.recorder.stacks.begin(is_in_case=True)
        # The report of a subtest has a context, and comes while the test still runs.
        elif report.when == "call" and not hasattr(report, "context"):
            self.recorder.stacks.end_case()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: pytest.FixtureRequest) -> Iterator[None]:
        self.recorder.note("lookup", fixturedef.argname)
        began = perf_counter()
        yield
        self.on_fixture(fixturedef, request, perf_counter() - began)

    def on_fixture(self, definition: Any, request: pytest.FixtureRequest, seconds: float) -> None:
        """Is called when a fixture has been set up."""

    def begin_test(self) -> None:
        self.reports.clear()
        self.recorder.is_testing = True
        self.began = perf_counter()

    def end_test(self, item: pytest.Item, name: str) -> None:
        result: dict[str, Any] = {"outcome": "passed", "duration_ms": math.ceil((perf_counter() - self.began) * 1000)}
        failures = [report for report in self.reports if report.failed]
        if failures:
            result.update(outcome="failed", message=message_of(failures[0]))
            # It may have failed for the lack of any name.
            self.recorder.note("lookup", EVERY_NAME)
        elif any(report.skipped and not hasattr(report, "context") for report in self.reports):
            result.update(outcome="skipped")
        path = path_of(item)
        if isinstance(item, pytest.Function):
            self.note_definitions(item, path)
        else:
            # A doctest, or an item of a plugin, is made from the text of its file.
            self.recorder.files.depend_on("file", path)
            self.recorder.note("lookup", EVERY_NAME)
        self.recorder.end_stage(test=name, **result)

    def end_uncollected(self, name: str, report: pytest.CollectReport) -> None:
        self.recorder.note("lookup", EVERY_NAME)
        if report.skipped:
            self.recorder.end_stage(test=name, outcome="skipped")
        else:
            self.recorder.end_stage(test=name, outcome="failed", message=message_of(report))

    def note_definitions(self, item: pytest.Function, path: str) -> None:
        """Where pytest looked for the test and its fixtures, and read its marks, even if it then skipped it."""
        recorder, tree = self.recorder, self.recorder.files.tree
        recorder.note("lookup", item.originalname, path.removeprefix(tree) if path.startswith(tree) else "")
        for fixture in item.fixturenames:
            recorder.note("lookup", fixture)
        for owner in getattr(item.cls, "__mro__", ()):
            unit = str(getattr(sys.modules.get(owner.__module__), "__file__", "")).removeprefix(tree)
            if unit in recorder.units:
                recorder.note("lookup", owner.__qualname__, unit)
                recorder.note("lookup", f"{owner.__qualname__}.{item.originalname}", unit)
        function = item.function
        is_own = getattr(function, "__module__", None) == item.module.__name__
        if getattr(function, "__name__", None) != item.originalname or not (is_own or item.cls):
            # It came here by an import or an assignment, from who knows where.
            for unit in list(recorder.units):
                recorder.note("reflection", unit)

    def note_surroundings(self, file: str) -> None:
        """`file` is the start of a node id, and may be a folder."""
        path = f"{self.request['folder']}/{file}"
        if not file.endswith(".py"):
            self.recorder.files.depend_on("file", path)
        folder = path.rpartition("/")[0] if file.endswith(".py") else path
        while folder:
            for name in ("conftest.py", "__init__.py"):
                self.recorder.files.depend_on("presence", f"{folder}/{name}")
            folder = folder.rpartition("/")[0]


def message_of(report: pytest.TestReport | pytest.CollectReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message) if crash else report.longreprtext.strip().rpartition("\n")[2]
