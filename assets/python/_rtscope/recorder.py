"""Notes all that this process observes of the project: code, files, imports and child processes."""

from __future__ import annotations

import glob
import os
import pathlib
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from os.path import abspath, dirname, isfile, join, realpath
from types import FrameType, FunctionType, ModuleType
from typing import Any

from .stacks import ANY_PROCESS, Stacks
from .tracer import Destination, Unit, tracer

STANDARD = (dirname(os.__file__) + os.sep, "<frozen")
# Hypothesis reads every source, for constants to try among its random values.
HARNESS = {"_pytest", "pluggy", "iniconfig", "pytest_cov", "hypothesis", "_rtscope"}
# They start programs that describe the machine, and read nothing of the project.
ASK_THE_MACHINE = {"platform", "ctypes.util", "uuid"}
# Of a file's status, these tell no more than that it is there.
ASKS_PRESENCE = {"exists", "lexists", "isfile", "isdir", "islink", "is_file", "is_dir", "is_symlink"}
ASKS_PRESENCE |= {"realpath", "_joinrealpath", "resolve", "_check_abs_path", "select_exists"}
STARTS = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork", "os.forkpty"}
READS = {"sqlite3.connect", "ctypes.dlopen", "os.rename", "os.link", "os.symlink"}
UNFOLLOWED = "code that could not be traced"
FORK = "a copy of its own process"


class Watched:
    """A built-in function whose calls are reported. Like one, it does not become a method."""

    def __init__(self, function: Callable[..., Any], report: Callable[..., None]) -> None:
        self.__wrapped__, self.report = function, report
        self.__name__ = function.__name__

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        self.report(*arguments, **options)
        return self.__wrapped__(*arguments, **options)


class Recorder:
    def __init__(self, tree: str, suite_folder: str, outlines: dict[str, str], changed: list[Destination]) -> None:
        self.tree = tree
        # Where the tests lie. For a generated suite or a folder of tests, that is outside the tree.
        self.suite_folder = suite_folder
        self.outlines = outlines
        self.units: dict[str, Unit] = {}
        # Each is a dependency's kind, scope and name.
        self.seen: set[tuple[str, str, str]] = set()
        # The libraries that pytest or a plugin imported or tried of its own accord.
        self.harness_libraries: set[str] = set()
        units_by_path: dict[str, Unit | None] = {}
        self.stacks = Stacks(changed, [tree, suite_folder], units_by_path)
        self.trace = tracer(units_by_path, self.unit_of_code, self.stacks.waiting, self.stacks.take)
        self.is_started = False
        self.is_testing = False

    def start(self) -> None:
        self.is_started = True
        for name in ("stat", "lstat", "access"):
            self.watch_status(name)
        # No audit event tells of these.
        starter: Any = __import__("_posixsubprocess")
        starter.fork_exec = Watched(starter.fork_exec, lambda *given: self.on_child(sys._getframe(1), given[0]))
        sys.settrace(self.trace)
        threading.settrace(self.trace)
        sys.settrace = Watched(sys.settrace, self.on_new_tracer)
        sys.meta_path.insert(0, self)
        sys.addaudithook(self.on_event)

    def watch_status(self, name: str) -> None:
        original = getattr(os, name)
        watched = Watched(original, self.on_status)
        for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if original in able:
                able.add(watched)
        # Python 3.10 and 3.13 keep references of their own.
        for holder in (os, getattr(pathlib, "_NormalAccessor", None), getattr(glob, "_StringGlobber", None)):
            if getattr(holder, name, None) is original:
                setattr(holder, name, watched)

    def result(self) -> dict[str, Any] | None:
        if not self.is_started:
            return None
        # Python drops a tracer that fails, as it does at the limit of recursion.
        if sys.gettrace() is not self.trace:
            self.note("unseen", UNFOLLOWED)
        edges = {name: sorted(unit.crossed) for name, unit in list(self.units.items())}
        for library in self.harness_libraries_in_use():
            self.note("library", library)
        return {
            "units": edges,
            "seen": sorted(self.seen),
            "harness_libraries": sorted(self.harness_libraries),
            "stacks": list(self.stacks.taken.values()),
        }

    def is_project_code(self, path: object) -> bool:
        """Whether that is a source of the project or of the suite."""
        return isinstance(path, str) and path.startswith((self.tree + os.sep, self.suite_folder + os.sep))

    def harness_libraries_in_use(self) -> set[str]:
        """Those that the project imports too. A second import leaves no sign but the names that it binds."""
        used = set()
        # Only exact types are trusted, as asking any other object could run its code.
        for module in [module for module in list(sys.modules.values()) if type(module) is ModuleType]:
            if self.is_project_code(vars(module).get("__file__")):
                for value in list(vars(module).values()):
                    if type(value) is ModuleType:
                        used.add(str(vars(value).get("__name__")))
                    elif type(value) is FunctionType or type(value) is type:
                        used.add(str(getattr(value, "__module__", "")))
        packages = {name.partition(".")[0] for name in used}
        return {name for name in packages if name in self.harness_libraries or self.is_plugin_library(name)}

    def is_plugin_library(self, name: str) -> bool:
        """Whether that is a library with a plugin. pytest loads those itself, without asking `find_spec`."""
        module = sys.modules.get(name)
        if type(module) is not ModuleType or self.is_project_code(vars(module).get("__file__")):
            return False
        return type(module.__loader__).__name__ == "AssertionRewritingHook" and not name.startswith("pytest")

    def note(self, kind: str, name: str | None, scope: str = "") -> None:
        if name is not None:
            dependency = (kind, scope, name)
            self.seen.add(dependency)
            if (ANY_PROCESS if kind == "started" else dependency) in self.stacks.waiting:
                self.stacks.take(dependency, sys._getframe(1))

    def within_tree(self, path: object) -> str | None:
        if not isinstance(path, str | bytes | os.PathLike):
            return None
        try:
            whole = abspath(os.fsdecode(path))
            if not whole.startswith(self.tree):
                whole = realpath(whole)
        except (OSError, ValueError, TypeError):
            return None
        return whole[len(self.tree) + 1 :] if (whole + os.sep).startswith(self.tree + os.sep) else None

    def unit_of_code(self, path: str) -> Unit | None:
        name = None if path.startswith("<") else self.within_tree(path)
        if name is None or name not in self.outlines:
            self.note("file", name)
            return None
        if name not in self.units:
            self.units[name] = Unit(name, self.outlines[name])
        return self.units[name]

    def on_new_tracer(self, trace: object) -> None:
        if trace is not self.trace:
            self.note("unseen", UNFOLLOWED)

    def on_status(self, path: object = None, *_: object, dir_fd: int | None = None, **_more: object) -> None:
        caller, through = find_caller(sys._getframe(2))
        if caller not in HARNESS and dir_fd is None:
            self.note("presence" if through & ASKS_PRESENCE else "file", self.within_tree(path))

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "object.__getattr__":
            if arguments[1] in ("__defaults__", "__kwdefaults__") and not is_harness(sys._getframe(1)):
                self.on_inspection(arguments[0])
        elif event == "open":
            if not arguments[2] & os.O_WRONLY:
                self.on_read(arguments[0], sys._getframe(1))
        elif event in ("os.listdir", "os.scandir"):
            if not is_importer(sys._getframe(1)) and not is_harness(sys._getframe(1)):
                self.note("listing", self.within_tree(arguments[0] or "."))
        elif event in STARTS:
            if sys._getframe(1).f_globals.get("__package__") != __package__:
                self.on_child(sys._getframe(1), command_of(event, arguments))
        elif event in READS:
            self.note("file", self.within_tree(arguments[0]))
        elif event == "import":
            # Only a native extension comes with a path.
            self.note("file", self.within_tree(arguments[1]))
        elif event == "_thread.start_new_thread" and sys._getframe(1).f_globals is not vars(threading):
            self.note("unseen", UNFOLLOWED)

    def on_child(self, frame: FrameType, command: object) -> None:
        """Not one that a plugin starts of its own accord, as to ask git for the commit. A fork has no command."""
        stack = [each for each, _ in traceback.walk_stack(frame)]
        if any(each.f_globals.get("__name__") in ASK_THE_MACHINE for each in stack):
            return
        files = (each.f_code.co_filename for each in stack)
        if self.is_testing or any(not file.startswith("<") and self.within_tree(file) for file in files):
            if command is None:
                self.note("unseen", FORK)
            else:
                self.note("started", "\0".join(first_words(command)))

    def on_inspection(self, function: object) -> None:
        if isinstance(function, FunctionType):
            unit = self.unit_of_code(function.__code__.co_filename)
            probes = unit and unit.probes_of(function.__code__)
            if unit and probes:
                self.note("lookup", probes.name, unit.name)

    def on_read(self, path: object, frame: FrameType) -> None:
        if isinstance(path, int) or frame.f_globals.get("__package__") == __package__:
            return
        name, is_own = self.within_tree(path), not is_harness(frame)
        if name is None:
            if is_own and ".dist-info" in str(path):
                self.note("setting", "installed packages")
        elif name.endswith(".py") and (is_importer(frame) or not is_own):
            # It may never run, for an error in its syntax.
            self.unit_of_code(join(self.tree, name))
        elif is_own and "__pycache__" not in name:
            self.note("file", name)

    def find_spec(self, name: str, path: Sequence[str] | None = None, _target: object = None) -> None:
        """Finds nothing, but notes each place where a new file would answer the import."""
        last = name.rpartition(".")[2]
        for folder in sys.path if path is None else path:
            stem = self.within_tree(join(folder, last)) if isinstance(folder, str) else None
            if stem is None:
                if isinstance(folder, str) and self.is_module_of_suite(join(folder, last)):
                    return
                continue
            if isfile(join(self.tree, stem, "__init__.py")):
                return
            if isfile(join(self.tree, f"{stem}.py")):
                self.note("presence", f"{stem}/__init__.py")
                return
            self.note("resource", stem)
        if path is None and name not in sys.stdlib_module_names:
            if self.is_imported_by_harness(sys._getframe(1)):
                self.harness_libraries.add(name)
            else:
                self.note("library", name)

    def is_module_of_suite(self, stem: str) -> bool:
        return self.is_project_code(stem) and (isfile(f"{stem}.py") or isfile(join(stem, "__init__.py")))

    def is_imported_by_harness(self, frame: FrameType) -> bool:
        """Whether this is pytest's own thread, and none of the project's code is running in it."""
        if threading.get_ident() != threading.main_thread().ident:
            return False
        return not any(self.is_project_code(each.f_code.co_filename) for each, _ in traceback.walk_stack(frame))

    def invalidate_caches(self) -> None:
        """It keeps none."""


def command_of(event: str, arguments: tuple[Any, ...]) -> object:
    """The command line in one of the audit events that start a process."""
    if event == "os.system":
        return ["sh", "-c", arguments[0]]
    return arguments[2 if event == "os.spawn" else 1] if arguments else None


def first_words(command: object) -> list[str]:
    """Enough of a command line to name its program, even behind `sh -c`."""
    words = command[:3] if type(command) is list or type(command) is tuple else []
    # Asking any other object for its path could run the project's code.
    texts = [os.fsdecode(word) if isinstance(word, str | bytes | pathlib.PurePath) else "" for word in words]
    return [text.encode(errors="replace").decode() for text in texts]


def find_caller(frame: FrameType | None) -> tuple[str, set[str]]:
    """The package that called the standard library, and the functions of that which are running."""
    through: set[str] = set()
    while frame is not None:
        code = frame.f_code
        if not code.co_filename.startswith(STANDARD) or "site-packages" in code.co_filename:
            return str(frame.f_globals.get("__package__") or "").partition(".")[0], through
        through.add(code.co_name)
        frame = frame.f_back
    return "", through


def is_harness(frame: FrameType) -> bool:
    return find_caller(frame)[0] in HARNESS


def is_importer(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith("<frozen importlib")
