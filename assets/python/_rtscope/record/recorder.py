"""Notes all that this process observes: code, files, imports, variables and child processes."""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Iterator
from sys import _getframe
from types import CodeType, FrameType
from typing import Any

from ..source.names import EVERY_NAME
from .files import EVENTS, Files, status_of, text_of
from .foreign_code import ForeignCode, key_of
from .imports import Imports
from .journal import Journal
from .places import ELSEWHERE, LIBRARY, PROJECT, RECORDER, STANDARD_FOLDER, Places, module_of
from .stacks import ANY_PROCESS, Stacks
from .tracer import Monitor, Probes, Tracer, Unit
from .watched import Watched

globals().update(__builtins__=dict(vars(builtins)))

# They start programs that describe the machine, and read nothing of the project.
ASK_THE_MACHINE = {"platform", "ctypes.util", "uuid"}
# These programs only describe the machine or the terminal.
QUIET_PROGRAMS = {"stty", "tput", "tty", "uname", "hostname", "whoami", "id", "nproc"}
STARTS = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork", "os.forkpty"}
FILE_EVENTS = {"open", "sqlite3.connect", *EVENTS}
ALL_EVENTS = frozenset({*STARTS, *FILE_EVENTS, "import", "pickle.find_class"})
UNFOLLOWED = "code that could not be traced"
FORK = "a copy of its own process"


class Recorder:
    def __init__(self, request: dict[str, Any], journal: Journal) -> None:
        self.journal = journal
        # The tests of a generated suite or of a folder lie outside the tree.
        folders = [request["tree"], request["folder"]]
        self.places = Places(folders, request["library_folders"])
        self.files = Files(self, request)
        self.imports = Imports(self)
        self.foreign_code = ForeignCode(self)
        # For each source of the program, its functions. For each that has been loaded, its unit.
        self.functions: dict[str, list[Any]] = request["functions"]
        self.units: dict[str, Unit] = {}
        self.units_by_path: dict[str, Unit | None] = {}
        # The values of `__file__` in the modules whose calls need no further look.
        self.ignored_files: set[object] = set()
        changed = [(kind, scope, name) for kind, scope, name in request["destinations"]]
        self.stacks = Stacks(changed, folders, self.units_by_path)
        self.tracer: Monitor | Tracer | None = None
        self.is_started = False
        self.is_testing = False
        # Whether something may have happened that was not noted.
        self.is_lost = False

    def start(self, follows_calls: bool) -> None:
        self.is_started = True
        self.files.start()
        self.watch_variables()
        # No audit event tells of this.
        starter: Any = __import__("_posixsubprocess")
        starter.fork_exec = Watched(starter.fork_exec, lambda *given: self.on_child(_getframe(2), given[0]))
        sys.meta_path.insert(0, self.imports)
        self.stacks.begin(is_in_case=False)

        def on_event(event: str, arguments: tuple[Any, ...]) -> None:
            if event in ALL_EVENTS:
                try:
                    self.on_event(event, arguments, _getframe(1))
                except RecursionError:
                    self.is_lost = True
                except ValueError:
                    # No Python code is running, so it is none of the project's.
                    return

        sys.addaudithook(on_event)
        if follows_calls:
            self.tracer = Monitor(self) if hasattr(sys, "monitoring") else Tracer(self)
            self.tracer.start()

    def end_stage(self, **result: Any) -> None:
        """Writes down what has been seen, before a fork or with the result of a test."""
        if not self.is_started:
            if result:
                self.journal.append(result)
            return
        if self.is_lost or (self.tracer is not None and not self.tracer.is_in_place()):
            self.note("unseen", UNFOLLOWED)
        self.imports.note_second_imports()
        self.journal.end_stage(**result, stacks=list(self.stacks.taken.values()) if result else [])

    def note(self, kind: str, name: str, scope: str = "") -> None:
        dependency = (kind, scope, name)
        self.journal.note(dependency)
        if (ANY_PROCESS if kind == "started" else dependency) in self.stacks.waiting:
            self.stacks.take(dependency, _getframe(1))

    def note_metadata(self, path: str) -> None:
        folder, _, file = path.partition(".dist-info/")
        if file == "entry_points.txt":
            self.note("setting", "entry points")
            # An entry point can name any definition.
            self.note("lookup", EVERY_NAME)
        else:
            self.note_package(folder.rpartition("/")[2].partition("-")[0])

    def note_package(self, name: str) -> None:
        self.note("setting", f"metadata of {name.lower().replace('_', '-').replace('.', '-')}")

    def on_call(self, frame: FrameType) -> Probes | None:
        """Notes the entry into any code, and returns the probes of that if it has some."""
        place = self.places.of_frame(frame)
        if place == LIBRARY:
            self.foreign_code.on_library_call(frame)
            return None
        if place != PROJECT and place != ELSEWHERE:
            self.on_standard_call(frame)
            return None
        code = frame.f_code
        try:
            unit = self.units_by_path[code.co_filename]
        except KeyError:
            whole = None if code.co_filename.startswith("<") else self.files.locate(code.co_filename)
            unit = self.units_by_path[code.co_filename] = self.unit_of_file(whole) if whole else None
        if unit is None:
            self.foreign_code.on_other_call(frame)
            return None
        probes = unit.probes_of(code)
        if probes is not None:
            probes.cross(probes.entry)
            if probes.destination in self.stacks.waiting:
                self.stacks.take(probes.destination, frame)
        return probes

    def on_standard_call(self, frame: FrameType) -> None:
        if module_of(frame) != "importlib.metadata":
            self.ignored_files.add(frame.f_globals["__file__"])
            return
        # A search for a package that is not installed opens no file.
        function, caller = frame.f_code.co_name, frame.f_back
        if function == "from_name" and self.places.is_for_the_test(frame):
            self.note_package(str(frame.f_locals["name"]))
        is_for_all = function == "discover" and caller is not None and caller.f_code.co_name != "from_name"
        if is_for_all and self.places.is_for_the_test(frame):
            self.note("setting", "installed packages")

    def is_done_with(self, code: CodeType) -> bool:
        """Whether a further call of this code, which has no probes, could show nothing new."""
        return self.units_by_path.get(code.co_filename) is not None or key_of(code) in self.foreign_code.noted

    def unit_of_file(self, path: str) -> Unit | None:
        """Notes that a source is loaded. One that is no part of the program counts as a file."""
        name = path.removeprefix(self.files.tree)
        if name not in self.functions:
            if not path.startswith(self.places.installed_folders):
                self.files.note("read", path)
            return None
        if name not in self.units:
            self.units[name] = Unit(name, self.functions[name], self.journal)
            self.journal.edges.setdefault(name, [])
            self.files.note_what_is_found(path, status_of(path))
        return self.units[name]

    def on_event(self, event: str, arguments: tuple[Any, ...], frame: FrameType) -> None:
        if self.places.of_frame(frame) == RECORDER:
            return
        if event in FILE_EVENTS:
            self.files.on_event(event, arguments, frame)
        elif event in STARTS:
            self.on_child(frame, command_of(event, arguments))
        elif event == "pickle.find_class":
            for name in str(arguments[1]).split("."):
                self.note("lookup", name)
        else:
            self.on_import(arguments[1], frame)

    def on_import(self, path: object, frame: FrameType) -> None:
        """Only a native extension comes with a path. It may look up any name."""
        whole = self.files.locate(path)
        if whole and not whole.startswith(STANDARD_FOLDER) and self.places.is_beneath_project(frame):
            self.files.depend_on("file", whole)
            self.note("lookup", EVERY_NAME)

    def on_child(self, innermost: FrameType, command: object) -> None:
        """Not one that a plugin starts of its own accord, as to ask git for the commit. A fork has no command."""
        frame: FrameType | None = innermost
        while frame is not None:
            if module_of(frame) in ASK_THE_MACHINE:
                return
            frame = frame.f_back
        if self.is_testing or self.places.is_beneath_project(innermost):
            if command is None:
                self.note("unseen", FORK)
            elif not is_quiet(first_words(command)):
                self.note("started", "\0".join(first_words(command)))

    def watch_variables(self) -> None:
        recorder = self

        def note_variable(name: bytes) -> None:
            has_read_all = ("variable", "", "*") in recorder.journal.known
            if not has_read_all and recorder.places.is_for_the_test(_getframe(2)):
                recorder.note("variable", name.decode("utf-8", "replace"))

        class Variables(dict[bytes, bytes]):
            def __getitem__(self, name: bytes) -> bytes:
                note_variable(name)
                return super().__getitem__(name)

            def __iter__(self) -> Iterator[bytes]:
                note_variable(b"*")
                return super().__iter__()

        variables = Variables(vars(os.environ)["_data"])
        for mapping in (os.environ, os.environb):
            vars(mapping)["_data"] = variables


def command_of(event: str, arguments: tuple[Any, ...]) -> object:
    """The command line in one of the audit events that start a process."""
    if event == "os.system":
        return ["sh", "-c", arguments[0]]
    return arguments[2 if event == "os.spawn" else 1] if arguments else None


def is_quiet(words: list[str]) -> bool:
    """Whether the command runs one of the system's programs that can use nothing of the project."""
    if words[1:2] == ["-c"] and words[0] in ("sh", "/bin/sh"):
        words = words[2].split() if words[2:] and words[2].replace(" ", "").replace("-", "").isalnum() else []
    return bool(words) and words[0].removeprefix("/usr").removeprefix("/bin/") in QUIET_PROGRAMS


def first_words(command: object) -> list[str]:
    """Enough of a command line to name its program, even behind `sh -c`."""
    words = command[:3] if type(command) is list or type(command) is tuple else []
    return [text_of(word) or "" for word in words]
