"""The libraries that are installed, by the names under which they are imported."""

import hashlib
import importlib.metadata
import sys
from typing import Any


def describe(folders: list[str]) -> dict[str, Any]:
    """`folders` hold the libraries, and not the packages of the repository."""
    providers: dict[str, set[str]] = {}
    plugins, labels = set(), set()
    for package in importlib.metadata.distributions(path=folders):
        label = f"{package.metadata['Name']} {package.version}"
        # A library from a repository or a file can change without a new version.
        if package.read_text("direct_url.json"):
            hashes = sorted(file.hash.value for file in package.files or [] if file.hash and is_content(file))
            label += "+" + hashlib.sha256(str(hashes).encode()).hexdigest()[:8]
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


def is_content(file: importlib.metadata.PackagePath) -> bool:
    """The other files, which are metadata and scripts, name the place where the library was installed."""
    return file.parts[0] != ".." and not file.parts[0].endswith(".dist-info")
