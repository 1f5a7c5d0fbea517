"""Lists the tests that a plain `pytest` would run."""

import shlex
from typing import Any

import pytest

from ..record.recorder import Recorder
from .starting import Plugin, path_of


class Listing(Plugin):
    def __init__(self, request: dict[str, Any], recorder: Recorder) -> None:
        super().__init__(request)
        self.files = recorder.files
        self.answer: dict[str, Any] = {"tests": []}

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.File):
            self.files.depend_on("file", path_of(collector))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        # A file that is skipped or cannot be imported stands for its tests, which must not just vanish.
        if not report.passed:
            self.answer["tests"].append((report.nodeid, report.nodeid))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.answer["tests"].extend(self.names_of(item) for item in session.items)
        config = session.config
        self.files.depend_on("file", str(config.inipath))
        settings = getattr(config, "_inicfg", None)
        settings = dict(config.inicfg if settings is None else settings)
        # The folder for the cache is rtscope's own choice.
        settings.pop("cache_dir", None)
        options = repr(sorted(settings.items()))
        for folder in self.own_folders:
            options = options.replace(folder, "")
        files = [str(getattr(plugin, "__file__", "")) for plugin in config.pluginmanager.get_plugins()]
        self.answer.update(
            options=options,
            settings={name: as_text(name, value) for name, value in settings.items()},
            conftests=sorted(file for file in files if file.endswith("/conftest.py")),
        )


def as_text(name: str, setting: object) -> str:
    """The value of one of pytest's settings, on one line. Since version 9, pytest wraps each in an object."""
    value = getattr(setting, "value", setting)
    if name == "addopts":
        return shlex.join(map(str, value)) if isinstance(value, list) else str(value)
    return ", ".join(map(str, value if isinstance(value, list) else str(value).strip().splitlines()))


def discover(request: dict[str, Any], recorder: Recorder) -> dict[str, Any]:
    """The journal gets one stage, with the files that the list rests on."""
    listing = Listing(request, recorder)
    status = listing.run_pytest("--collect-only", "-qq")
    if "options" not in listing.answer or status in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
        raise SystemExit(1)
    recorder.end_stage(test="", outcome="passed")
    return listing.answer
