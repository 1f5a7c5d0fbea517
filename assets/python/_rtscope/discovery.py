"""Lists the tests that a plain `pytest` would run."""

import shlex
from importlib.util import find_spec
from typing import Any

import pytest


def with_one_process(arguments: list[str]) -> list[str]:
    """Turns off the plugins that would take the tracer's place, or move tests elsewhere."""
    switches = {"pytest_cov": "--no-cov", "xdist": "-n0"}
    return [*arguments, *(switch for name, switch in switches.items() if find_spec(name))]


class Listing:
    def __init__(self, folder: str, scratch: str) -> None:
        self.folder, self.scratch = folder, scratch
        self.tests: list[str] = []
        self.options: str | None = None
        self.settings: dict[str, str] = {}

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        # A file that cannot be imported stands for its tests, which must not just vanish.
        if report.failed:
            self.tests.append(report.nodeid)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.tests.extend(item.nodeid for item in session.items)
        config = session.config
        settings = getattr(config, "_inicfg", None)
        settings = config.inicfg if settings is None else settings
        self.options = repr(sorted(settings.items())).replace(self.folder, "").replace(self.scratch, "")
        # The folder for the cache is rtscope's own choice.
        self.settings = {name: as_text(name, value) for name, value in settings.items() if name != "cache_dir"}


def as_text(name: str, setting: object) -> str:
    """The value of one of pytest's settings, on one line. Since version 9, pytest wraps each in an object."""
    value = getattr(setting, "value", setting)
    if name == "addopts":
        return shlex.join(map(str, value)) if isinstance(value, list) else str(value)
    return ", ".join(map(str, value if isinstance(value, list) else str(value).strip().splitlines()))


def discover(arguments: list[str], folder: str, scratch: str) -> dict[str, Any]:
    listing = Listing(folder, scratch)
    quiet = ["--collect-only", "-qq", "--assert=plain", "--maxfail=0"]
    status = pytest.main([*with_one_process(arguments), *quiet], [listing])
    if listing.options is None or status in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
        raise SystemExit(1)
    return {"tests": listing.tests, "options": listing.options, "settings": listing.settings}
