"""Follows the standard library's routes to the file system.

Most raise an audit event. The functions that raise none, or one that leaves out an argument, are watched.
"""

from __future__ import annotations

import builtins
import glob
import os
import pathlib
import sys
from collections.abc import Callable
from posix import O_ACCMODE, O_CREAT, O_EXCL, O_RDONLY, O_TRUNC, O_WRONLY, fspath, getcwd, listdir, lstat, readlink
from stat import S_ISDIR, S_ISLNK, S_ISREG
from sys import _getframe
from types import FrameType
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from .places import RECORDER, STANDARD, is_importer
from .watched import Watched, WatchedMethod

if TYPE_CHECKING:
    from .recorder import Recorder

globals().update(__builtins__=dict(vars(builtins)))

# Of a file's status, these tell no more than that it is there.
ASKS_PRESENCE = {"exists", "lexists", "isfile", "isdir", "islink", "is_file", "is_dir", "is_symlink"}
ASKS_PRESENCE |= {"realpath", "_joinrealpath", "resolve", "_check_abs_path", "select_exists"}
# The folder of the commands that the project's entry points define.
SCRIPTS = f"{sys.prefix}/bin"
MACHINE_FOLDERS = ("/proc/", "/sys/", "/dev/")
# The system gives up on a chain of links at this length.
MAX_LINKS = 40

# The actions are "look" for presence, "list", "read", "take" to read a folder with all in it, "create" if nothing
# is there, "extend" what is there, and "change" for good.
# For each audit event, what it does to which argument, and the argument with the folder that this is relative to.
EVENTS: dict[str, list[tuple[str, int, int | None]]] = {
    "os.listdir": [("list", 0, None)],
    "os.scandir": [("list", 0, None)],
    "os.chdir": [("look", 0, None)],
    "os.mkdir": [("create", 0, 2)],
    "os.remove": [("change", 0, 1)],
    "os.rmdir": [("list", 0, 1), ("change", 0, 1)],
    "os.rename": [("take", 0, 2), ("change", 0, 2), ("list", 1, 3), ("change", 1, 3)],
    "os.link": [("read", 0, 2), ("create", 1, 3)],
    "os.symlink": [("create", 1, 2)],
    "os.truncate": [("read", 0, None), ("change", 0, None)],
    "os.chmod": [("look", 0, 2)],
    "os.chown": [("look", 0, 3)],
    "os.utime": [("look", 0, 3)],
    "os.getxattr": [("look", 0, None)],
    "os.listxattr": [("look", 0, None)],
    "os.setxattr": [("look", 0, None)],
    "os.removexattr": [("look", 0, None)],
    "ctypes.dlopen": [("read", 0, None)],
    "socket.bind": [("create", 1, None)],
}


class Files:
    def __init__(self, recorder: Recorder, request: dict[str, Any]) -> None:
        self.recorder, self.journal, self.places = recorder, recorder.journal, recorder.places
        self.tree = f"{request['tree']}/"
        # This holds the environment, and whatever else rtscope has written itself.
        self.cache = f"{request['cache']}/"
        # What has changed since then was written by a test: in each of the project's folders, and anywhere else.
        self.ready_at_ns = [(f"{folder}/", time) for folder, time in request["ready_at_ns"]]
        self.began_at_ns = request["began_at_ns"]
        # A link that a test has made may lead into the tree from anywhere.
        self.has_made_link = False

    def start(self) -> None:
        for name in ("stat", "lstat"):
            watch_in_os(name, self.on_status)
        for name in ("access", "readlink", "statvfs", "pathconf"):
            watch_in_os(name, self.reporter("look"))
        for name in ("mkfifo", "mknod"):
            watch_in_os(name, self.reporter("create"))
        watch_in_os("open", self.on_low_level_open)
        try:
            import ssl
        except ImportError:
            return
        for name in ("load_cert_chain", "load_verify_locations", "load_dh_params"):
            setattr(ssl.SSLContext, name, WatchedMethod(getattr(ssl.SSLContext, name), self.on_certificates))

    def reporter(self, action: str) -> Callable[..., None]:
        def report(path: object, *_: object, dir_fd: int | None = None, **_more: object) -> None:
            self.on_path(action, path, dir_fd, _getframe(2))

        return report

    def on_event(self, event: str, arguments: tuple[Any, ...], frame: FrameType) -> None:
        if event == "open":
            self.on_open(arguments[0], arguments[2], None, frame)
        elif event == "sqlite3.connect":
            self.on_database(arguments[0], frame)
        elif not is_importer(frame):
            self.has_made_link |= event == "os.symlink" and self.places.is_for_the_test(frame)
            for action, index, folder in EVENTS[event]:
                path = "." if arguments[index] is None and action == "list" else arguments[index]
                self.on_path(action, path, None if folder is None else arguments[folder], frame)

    def on_status(self, path: object, *, dir_fd: int | None = None, **_more: object) -> None:
        frame: FrameType | None = _getframe(2)
        if isinstance(path, int) or not self.places.is_for_the_test(frame):
            return
        action = "read"
        while frame is not None and self.places.of_frame(frame) in (STANDARD, RECORDER):
            if frame.f_code.co_name in ASKS_PRESENCE:
                action = "look"
            frame = frame.f_back
        self.on_path(action, path, dir_fd, _getframe(2))

    def on_low_level_open(self, path: object, flags: int, *_: object, dir_fd: int | None = None, **_more: int) -> None:
        self.on_open(path, flags, dir_fd, _getframe(2))

    def on_open(self, path: object, flags: int, folder: int | None, frame: FrameType) -> None:
        if isinstance(path, int):
            return
        if flags & O_ACCMODE == O_RDONLY and (is_importing(frame) or not self.places.is_for_the_test(frame)):
            # A source may never run, for an error in its syntax.
            whole = self.locate(path, folder)
            if whole is not None and whole.endswith(".py") and not whole.startswith(self.places.installed_folders):
                self.recorder.unit_of_file(whole)
            return
        if not flags & (O_TRUNC | O_EXCL) and flags & O_ACCMODE != O_WRONLY:
            self.on_path("read", path, folder, frame)
        if flags & O_ACCMODE != O_RDONLY or flags & O_CREAT:
            self.on_path("change" if flags & (O_TRUNC | O_EXCL) else "extend", path, folder, frame)

    def on_database(self, name: object, frame: FrameType) -> None:
        path = text_of(name) or ""
        is_in_memory = path in ("", ":memory:")
        if path.startswith("file:"):
            path, _, options = path.removeprefix("file:").partition("#")[0].partition("?")
            is_in_memory = path in ("", ":memory:") or "mode=memory" in options
            path = unquote(path.removeprefix("//localhost"))
        if not is_in_memory:
            for action, ending in (("read", ""), ("read", "-wal"), ("extend", "")):
                self.on_path(action, path + ending, None, frame)

    def on_certificates(self, _context: object, *paths: object, **options: object) -> None:
        for path in [*paths[:2], *(value for name, value in options.items() if name.endswith(("file", "path")))]:
            self.on_path("take", path, None, _getframe(2))

    def on_path(self, action: str, path: object, folder: int | None, frame: FrameType) -> None:
        try:
            whole = self.locate(path, folder) if self.places.is_for_the_test(frame) else None
            if whole is None or "__pycache__" in whole or whole.startswith(MACHINE_FOLDERS):
                return
            if not whole.startswith(self.places.installed_folders):
                self.note(action, whole)
            elif ".dist-info/" in whole:
                self.recorder.note_metadata(whole)
        except RecursionError:
            self.recorder.is_lost = True

    def note(self, action: str, path: str) -> None:
        if path.startswith(SCRIPTS):
            self.recorder.note("setting", "entry points")
        status = status_of(path)
        is_folder = status is not None and S_ISDIR(status.st_mode)
        if action in ("create", "change", "extend"):
            self.depend_on("presence", path)
            self.depend_on("presence", path.rpartition("/")[0])
            if action != "create" or status is None:
                self.journal.written.add(path)
            # From now on, all that is there is the stage's own.
            if action == "change" or status is None:
                self.journal.found.setdefault(path, None)
            return
        self.depend_on({"list": "listing", "look": "presence"}.get(action, "file"), path)
        self.note_what_is_found(path, status)
        if is_folder and action in ("list", "take"):
            self.depend_on("listing", path)
            for name in names_in(path):
                if action == "take":
                    self.note(action, f"{path}/{name}")
                elif name != "__pycache__":
                    self.note_what_is_found(f"{path}/{name}", status_of(f"{path}/{name}"))

    def depend_on(self, kind: str, path: str) -> None:
        if f"{path}/".startswith(self.tree):
            self.recorder.note(kind, path[len(self.tree) :])

    def note_what_is_found(self, path: str, status: os.stat_result | None) -> None:
        """Notes what an earlier test may have left there, or taken away."""
        if path in self.journal.found:
            return
        times = [time for folder, time in self.ready_at_ns if path.startswith(folder)]
        if path.startswith(self.cache) and not times:
            return
        since_ns = times[0] if times else self.began_at_ns
        what = None
        if status is None:
            what = "nothing" if path.startswith(self.tree) else None
        elif status.st_ctime_ns > since_ns:
            what = "file" if S_ISREG(status.st_mode) else "other"
        self.journal.found[path] = what

    def locate(self, path: object, folder: int | None = None) -> str | None:
        """The absolute path, without `.` and `..`. `folder` is a descriptor, and `path` may be one."""
        try:
            if isinstance(path, int):
                return readlink(f"/proc/self/fd/{path}")
            text = text_of(path)
            if text is None or "\0" in text:
                return None
            if not text.startswith("/"):
                start = getcwd() if folder is None or folder < 0 else readlink(f"/proc/self/fd/{folder}")
                text = f"{start}/{text}"
        except OSError:
            return None
        if self.has_made_link or "/." in text or "//" in text or text.endswith("/"):
            return self.resolve(text)
        return text

    def resolve(self, path: str) -> str:
        """After a link, `..` leads elsewhere than the text says. So such a link is followed, and is noted."""
        result, parts, links = "", path.split("/")[::-1], 0
        while parts:
            part = parts.pop()
            if part == "..":
                result = result.rpartition("/")[0]
            elif part not in ("", "."):
                here = f"{result}/{part}"
                status = status_of(here) if ".." in parts or self.has_made_link else None
                if status is not None and S_ISLNK(status.st_mode) and links < MAX_LINKS:
                    self.depend_on("presence", here)
                    target, links = readlink(here), links + 1
                    parts.extend(target.split("/")[::-1])
                    here = "" if target.startswith("/") else result
                result = here
        return result or "/"


def is_importing(frame: FrameType) -> bool:
    """A loader also reads a file for whoever asks it for data or for a source."""
    caller = frame.f_back
    return is_importer(frame) and caller is not None and is_importer(caller) and caller.f_code.co_name != "get_source"


def watch_in_os(name: str, report: Callable[..., None]) -> None:
    original = getattr(os, name, None)
    if original is None:
        return
    watched = Watched(original, report)
    for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if original in able:
            able.add(watched)
    # Python 3.10 and 3.13 keep references of their own.
    for holder in (os, getattr(pathlib, "_NormalAccessor", None), getattr(glob, "_StringGlobber", None)):
        if getattr(holder, name, None) is original:
            setattr(holder, name, watched)


def text_of(path: Any) -> str | None:
    try:
        text = fspath(path)
    except Exception:
        return None
    return text.decode("utf-8", "surrogateescape") if isinstance(text, bytes) else str(text)


def status_of(path: str) -> os.stat_result | None:
    try:
        return lstat(path)
    except (OSError, ValueError):
        return None


def names_in(folder: str) -> list[str]:
    try:
        return listdir(folder)
    except OSError:
        return []
