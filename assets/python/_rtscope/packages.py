"""What is installed, by the names under which it is imported."""

import importlib.metadata
import sys
from typing import Any


def describe() -> dict[str, Any]:
    providers: dict[str, set[str]] = {}
    plugins, labels = set(), set()
    for package in importlib.metadata.distributions():
        label = f"{package.metadata['Name']} {package.version}"
        labels.add(label)
        for name in {file.parts[0].partition(".")[0] for file in package.files or []}:
            if name.isidentifier() and not name.startswith("__") and name != "bin":
                providers.setdefault(name, set()).add(label)
        if any(point.group == "pytest11" for point in package.entry_points):
            plugins.add(label)

    import pytest  # noqa: F401  What it loads is part of the framework.

    loaded = {label for name in list(sys.modules) for label in providers.get(name, ())}
    return {
        "providers": {name: ", ".join(sorted(each)) for name, each in providers.items()},
        "framework": sorted(loaded | plugins),
        "all": sorted(labels),
    }
