"""Runs the tests in one process, one after another, as a plain `pytest` does."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pytest

from ..record.recorder import Recorder
from .results import Reporting


class Together(Reporting):
    """If a recorder is started, each test counts all that ran before it as its own."""

    def __init__(self, request: dict[str, Any], recorder: Recorder) -> None:
        super().__init__(request, recorder)
        # The run ends when these have run. If there are none, it runs all.
        self.wanted = set(request["tests"])
        self.known, self.left_out = set(request["known"]), set(request["left_out"])

    def run(self) -> None:
        self.run_pytest("--tb=no", "--continue-on-collection-errors")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Iterator[None]:
        for file in {test.partition("::")[0] for test in self.wanted}:
            self.note_surroundings(file)
        for name, report in self.uncollected.items():
            self.end_uncollected(name, report)
        named = [(self.name_among(item, self.known), item) for item in session.items]
        named = [(name, item) for name, item in named if name not in self.left_out]
        while self.wanted and named and named[-1][0] not in self.wanted:
            named.pop()
        session.items = [item for _, item in named]
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        self.begin_test()
        yield
        self.end_test(item, self.name_among(item, self.known))
