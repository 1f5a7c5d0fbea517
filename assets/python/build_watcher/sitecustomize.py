"""Lists the files that the build of a package reads, so that it is built again only if one of them changes.

Python imports this by itself, as rtscope puts its folder on the search path of the build.
"""

import os
import sys
from typing import Any

TREE = os.environ["RTSCOPE_TREE"] + os.sep
LOG = os.open(os.environ["RTSCOPE_READS"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def note(action: str, name: str) -> None:
    os.write(LOG, os.fsencode(f"{action} {name}\n"))


def note_path(action: str, path: object) -> None:
    if isinstance(path, str | bytes | os.PathLike):
        whole = os.path.abspath(os.fsdecode(path))
        if whole.startswith(TREE):
            note(action, whole.removeprefix(TREE))


def on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and not arguments[2] & os.O_WRONLY:
        note_path("read", arguments[0])
    elif event == "exec":
        note_path("run", getattr(arguments[0], "co_filename", None))
    elif event == "subprocess.Popen":
        note("start", os.path.basename(os.fsdecode(arguments[0])))
        note("command", repr(arguments[1]))
    elif event == "os.system":
        note("start", "sh")
        note("command", repr(arguments[0]))


sys.addaudithook(on_event)
