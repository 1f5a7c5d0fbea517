"""Notes the libraries that a test imports, and the places where it looks for a module in vain."""

from __future__ import annotations

import builtins
import sys
from _thread import get_ident
from collections.abc import Sequence
from posix import stat
from stat import S_ISREG
from sys import _getframe, stdlib_module_names
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .recorder import Recorder

globals().update(__builtins__=dict(vars(builtins)))


class Imports:
    """A finder for `sys.meta_path`, which finds nothing."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.places, self.files = recorder, recorder.places, recorder.files
        self.main_thread = get_ident()
        # The libraries that pytest or a plugin imported or tried of its own accord.
        self.of_harness: set[str] = set()
        self.units_when_searched = 0

    def find_spec(self, name: str, path: Sequence[str] | None = None, _target: object = None) -> None:
        """Notes each place where a new file would answer the import."""
        last = name.rpartition(".")[2]
        for folder in sys.path if path is None else path:
            stem = self.files.locate(f"{folder or '.'}/{last}") if isinstance(folder, str) else None
            if stem is None or stem.startswith(self.places.installed_folders):
                continue
            if is_file(f"{stem}/__init__.py"):
                return
            if is_file(f"{stem}.py"):
                self.files.depend_on("presence", f"{stem}/__init__.py")
                return
            self.files.depend_on("resource", stem)
        if path is None and name not in stdlib_module_names:
            if get_ident() == self.main_thread and not self.places.is_beneath_project(_getframe(1)):
                self.of_harness.add(name)
                self.recorder.note("harness library", name)
            else:
                self.recorder.note("library", name)

    def invalidate_caches(self) -> None:
        """It keeps none."""

    def note_second_imports(self) -> None:
        """Notes the harness's libraries that the project imports too, which leaves no sign but the names bound."""
        if self.units_when_searched == len(self.recorder.units):
            return
        self.units_when_searched = len(self.recorder.units)
        used = set()
        # Only exact types are trusted, as asking any other object could run its code.
        for module in list(sys.modules.values()):
            if type(module) is ModuleType and self.is_of_project(module):
                for value in list(vars(module).values()):
                    if type(value) is ModuleType:
                        used.add(str(vars(value).get("__name__")))
                    elif type(value) is FunctionType or type(value) is type:
                        used.add(str(getattr(value, "__module__", "")))
        for name in {name.partition(".")[0] for name in used}:
            if name in self.of_harness or self.has_plugin(name):
                self.recorder.note("library", name)

    def is_of_project(self, module: ModuleType) -> bool:
        file = vars(module).get("__file__")
        return type(file) is str and file.startswith(self.places.project_folders)

    def has_plugin(self, library: str) -> bool:
        """pytest loads such a library itself, without asking `find_spec`."""
        module = sys.modules.get(library)
        if type(module) is not ModuleType or self.is_of_project(module):
            return False
        return type(module.__loader__).__name__ == "AssertionRewritingHook" and not library.startswith("pytest")


def is_file(path: str) -> bool:
    try:
        return S_ISREG(stat(path).st_mode)
    except (OSError, ValueError):
        return False
