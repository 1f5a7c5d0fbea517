"""Starts pytest, and names its tests."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pytest

# In the name of a test, this stands for what differs from one run or one machine to the next. pytest
# itself writes only ASCII there.
ELLIPSIS = "…"
ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]+")


class Plugin:
    """What every plugin of rtscope does."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.request = request
        self.own_folders: list[str] = request["own_folders"]
        self.cases: Counter[str] = Counter()
        # Each item's name by its parameters, and by its place among the cases of its function.
        self.names: dict[pytest.Item, tuple[str, str]] = {}

    def run_pytest(self, *more_arguments: str) -> int:
        # A library that patches every module, as pyfakefs and freezegun do, must not find ours.
        for name in [name for name in sys.modules if name.startswith("_rtscope")]:
            del sys.modules[name]
        arguments = [*self.request["arguments"], "--maxfail=0", *more_arguments]
        sys.argv = [pytest.__file__.replace("__init__", "__main__"), *arguments]
        return pytest.main(arguments, [self])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config, args: list[str]) -> Iterator[None]:
        """Turns off what would take the tracer's place, move tests elsewhere, or keep an old database."""
        options = early_config.known_args_namespace
        for option, argument in (("no_cov", "--no-cov"), ("numprocesses", "-n0"), ("create_db", "--create-db")):
            if hasattr(options, option):
                args.append(argument)
        # pytest-cov starts before the arguments are read again.
        options.no_cov = True
        yield

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        file, mark, case = item.nodeid.partition("::")
        function, bracket, parameters = case.partition("[")
        for folder in self.own_folders:
            for spelling in (folder, folder.encode("unicode_escape").decode()):
                parameters = parameters.replace(spelling, ELLIPSIS)
        start = file + mark + function
        self.cases[start] += 1
        place = f"{ELLIPSIS}{self.cases[start]}"
        parameters = ADDRESS.sub(place, parameters)
        by_place = f"{start}[{place}]" if bracket else start
        self.names[item] = (start + bracket + parameters, by_place)

    def names_of(self, item: pytest.Item) -> tuple[str, str]:
        """A hook may have made the item, or have given it another id since it was collected."""
        names = self.names.get(item)
        return names if names and ELLIPSIS in names[0] else (item.nodeid, names[1] if names else item.nodeid)


def path_of(node: pytest.Item | pytest.Collector) -> str:
    # pytest 6 has only `fspath`.
    return str(getattr(node, "path", None) or vars(node)["fspath"])
