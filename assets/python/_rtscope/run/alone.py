"""Runs each test as if pytest had been started for it alone.

One process starts pytest and loads every conftest.py. From it, one is forked for each file, and imports
that. From this, one is forked for each test. So what ran before a test counts for it, and no test finds a
fixture, a cache or a module that another has prepared. There are three exceptions to the forking:

- The last test of a file needs no copy of its process.
- Tests that need the same slow fixtures are forked from a process that has set those up.
- A process with threads cannot be forked, so each of its tests starts anew from the process before it.
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from typing import Any

import pytest

from ..record.recorder import Recorder
from .forking import CANNOT_FORK, DONE, NEW_LIMIT, Forks, has_threads, open_descriptors
from .results import Reporting

# The time limit of each test, in seconds, by its name.
Tests = dict[str, float]

WIDE_SCOPES = ("session", "package", "module")
# Fixtures that take less time than this are set up anew for each test.
SLOW_SECONDS = 0.05


class Alone(Reporting):
    def __init__(self, request: dict[str, Any], recorder: Recorder) -> None:
        super().__init__(request, recorder)
        self.forks = Forks()
        # The tests that this process is to run.
        self.tests: Tests = request["tests"]
        # The collectors of each file. They are put off until the file has a process of its own.
        self.collectors: dict[str, list[pytest.Collector]] = {}
        self.has_file = False
        self.is_file_forked = False
        # The fixtures of a wide scope that this process has set up, and the time that they took.
        self.wide_fixtures: list[tuple[Any, pytest.FixtureRequest]] = []
        self.wide_seconds = 0.0
        # The tests' module, if this process or its parent has set up fixtures for several of them.
        self.module: pytest.Module | None = None
        # The needs for which sharing has been tried in vain.
        self.unshareable: list[object] = []

    def run(self) -> None:
        if self.is_child_for(self.tests):
            self.run_pytest("--tb=no")
            self.forks.leave(DONE)

    def is_child_for(self, tests: Tests) -> bool:
        """Forks. If the child cannot fork again, this forks one for each test in its place."""
        ending = self.fork_for(tests, self.request["import_seconds"] * len(files_of(tests)))
        if ending == [CANNOT_FORK]:
            for test, limit in tests.items():
                if self.fork_for({test: limit}, self.request["import_seconds"]) is None:
                    return True
        return ending is None

    def fork_for(self, tests: Tests, more_seconds: float) -> list[str] | None:
        """Returns `None` in the child, and in the parent how the child ended."""
        if self.recorder.journal.has_news():
            self.recorder.end_stage()
        ending = self.forks.split(sum(tests.values()) + more_seconds)
        if ending is None:
            self.tests = tests
        elif ending[0] not in (DONE, CANNOT_FORK):
            # This counts only for the tests that have no result yet.
            for test in tests:
                self.recorder.journal.append({"test": test, "outcome": ending[0]})
        return ending

    def may_fork(self) -> bool:
        """If it may not and has several tests, this process ends."""
        if not has_threads():
            return True
        if len(self.tests) > 1:
            self.forks.leave(CANNOT_FORK)
        return False

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if self.has_file or not isinstance(collector, pytest.File) or isinstance(collector, pytest.Package):
            return None
        self.collectors.setdefault(collector.nodeid, []).append(collector)
        return pytest.CollectReport(collector.nodeid, "passed", None, [])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> Iterator[None]:
        # Each test that made this folder itself would first remove it.
        if factory := getattr(session.config, "_tmp_path_factory", None):
            factory.getbasetemp()
        may_fork = self.may_fork()
        for file, tests in files_of(self.tests).items():
            if not may_fork or self.is_child_for(tests):
                self.has_file, self.is_file_forked = True, may_fork
                self.note_surroundings(file)
                # pytest 8 would take the file for one that it has collected already.
                getattr(session, "_collection_cache", {}).clear()
                for collector in self.collectors.get(file, []):
                    items.extend(session.genitems(collector))
                break
        else:
            # This is the one way to end a session for which pytest formats no traceback.
            raise session.Failed("Each file has run in a process of its own.")
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Iterator[None]:
        # The session is the parent's to finish.
        if self.is_file_forked:
            self.forks.leave(DONE)
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        named = {self.name_among(item, self.tests): item for item in session.items}
        waiting = {name: item for name, item in named.items() if name in self.tests}
        for name in self.tests.keys() - waiting.keys():
            if report := self.uncollected.get(name) or self.uncollected.get(name.partition("::")[0]):
                self.end_uncollected(name, report)
        if waiting:
            self.may_fork()
        while waiting:
            name = next(iter(waiting))
            item = waiting.pop(name)
            if not waiting:
                self.run_test(item, name)
            elif fixtures := self.fork_test(item, name):
                self.share_fixtures(fixtures, waiting, needs_of(item))
        return True

    def fork_test(self, item: pytest.Item, name: str) -> list[str]:
        """Returns the names of the wide fixtures that the test set up, if they were slow."""
        ending = self.fork_for({name: self.tests[name]}, 0)
        if ending is not None:
            return ending[1:]
        try:
            self.run_test(item, name)
        finally:
            is_slow = self.wide_seconds > SLOW_SECONDS
            self.forks.leave(DONE, *(each.argname for each, _ in self.wide_fixtures if is_slow))

    def share_fixtures(self, fixtures: list[str], waiting: dict[str, pytest.Item], needs: object) -> None:
        """Runs the waiting tests that have these needs, and takes them off the list."""
        alike = {name: item for name, item in waiting.items() if needs_of(item) == needs}
        if len(alike) < 2 or needs in self.unshareable:
            return
        ending = self.fork_for({name: self.tests[name] for name in alike}, self.request["import_seconds"])
        if ending is None:
            self.run_with_fixtures(fixtures, alike)
        elif ending == [CANNOT_FORK]:
            self.unshareable.append(needs)
        else:
            for name in alike:
                del waiting[name]

    def run_with_fixtures(self, fixtures: list[str], tests: dict[str, pytest.Item]) -> None:
        first: Any = next(iter(tests.values()))
        state, descriptors, ending = first.session._setupstate, open_descriptors(), CANNOT_FORK
        self.recorder.is_testing = True
        try:
            self.module = first.getparent(pytest.Module)
            state.setup(self.module)
            # A request of the test itself would keep what it has looked up.
            request = type(first._request)(first, _ispytest=True)
            for name in fixtures:
                request.getfixturevalue(name)
            # Through a connection or an open file, one test could leave something for the next unseen.
            if not has_threads() and open_descriptors() == descriptors:
                ending = DONE
                self.wide_fixtures = []
                for name, item in tests.items():
                    self.fork_test(item, name)
            state.teardown_exact(None)
        finally:
            self.forks.leave(ending)

    def on_fixture(self, definition: Any, request: pytest.FixtureRequest, seconds: float) -> None:
        if definition.scope in WIDE_SCOPES:
            self.wide_fixtures.append((definition, request))
            self.wide_seconds += seconds

    def run_test(self, item: pytest.Item, name: str) -> None:
        self.forks.tell(NEW_LIMIT, self.tests[name])
        if self.request["work"] is not None:
            # Each generated test gets an empty folder.
            os.chdir(tempfile.mkdtemp(dir=self.request["work"]))
        self.begin_test()
        # With its module for the next item, a test leaves the shared fixtures standing.
        item.ihook.pytest_runtest_protocol(item=item, nextitem=self.module)
        self.forks.leave_if_copy()
        if self.module is not None:
            for definition, request in reversed(self.wide_fixtures):
                definition.finish(request)
        self.end_test(item, name)


def files_of(tests: Tests) -> dict[str, Tests]:
    files: dict[str, Tests] = {}
    for test, limit in tests.items():
        files.setdefault(test.partition("::")[0], {})[test] = limit
    return files


def needs_of(item: Any) -> object:
    """Two tests of a file for which this is equal ask for the same wide fixtures."""
    definitions = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    wide = {name: each[-1] for name, each in definitions.items() if each and each[-1].scope in WIDE_SCOPES}
    indices = getattr(getattr(item, "callspec", None), "indices", {})
    marks = {mark.name for mark in item.iter_markers()} - {"parametrize"}
    return wide, {name: indices[name] for name in wide if name in indices}, marks
