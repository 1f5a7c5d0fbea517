"""`python -m _rtscope` answers one question for each line of its input. The line names a folder.

The question is in that folder's `request.json`. It is answered in a forked process, in `answer.json`,
and what that process prints goes to `python.log`. The file `done` appears last.
"""

import gc
import importlib
import json
import os
import sys
import traceback
from importlib.util import find_spec
from typing import Any

from .record.journal import Journal
from .record.recorder import Recorder
from .source.outline import outline_files

# Importing these once saves each question most of the time that pytest takes to start.
PRELOADED = ["pytest", "pdb", "unittest", "getpass", "ssl", "_pytest._argcomplete"]


def answer(request: dict[str, Any], folder: str) -> object:
    # The modules of `run` are imported late, as pytest may have to be loaded while the recorder runs.
    question = request["question"]
    if question == "outline":
        return outline_files(request["files"])
    if question == "packages":
        from .packages import describe

        return describe(request["folders"])
    recorder = Recorder(request, Journal(f"{folder}/journal"))
    if request["records"]:
        recorder.start(follows_calls=question != "discover")
    if question == "discover":
        from .run.discovery import discover

        return discover(request, recorder)
    from .run.alone import Alone
    from .run.together import Together

    (Alone if question == "alone" else Together)(request, recorder).run()
    return True


def work_in(folder: str) -> None:
    """Does in a forked process what a Python that was started for the question would do."""
    log = os.open(f"{folder}/python.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for source, target in ((os.open(os.devnull, os.O_RDONLY), 0), (log, 1), (log, 2)):
        os.dup2(source, target)
    with open(f"{folder}/request.json", encoding="utf-8") as file:
        request = json.load(file)
    os.environ.update(request["variables"])
    os.chdir(request["current_folder"])
    sys.path.insert(0, request["current_folder"])
    importlib.invalidate_caches()
    for path in [path for path, finder in sys.path_importer_cache.items() if finder is None]:
        del sys.path_importer_cache[path]
    text = json.dumps(answer(request, folder), ensure_ascii=False)
    with open(f"{folder}/answer.json", "w", encoding="utf-8", errors="replace") as file:
        file.write(text)


def answer_in_child(folder: str) -> None:
    """The child gets a process group, whose leader kills it as soon as this process closes a pipe or dies."""
    guarded, guarding = os.pipe()
    guard = ["sh", "-c", "read -r line; kill -s KILL 0"]
    group = os.posix_spawn("/bin/sh", guard, {}, file_actions=[(os.POSIX_SPAWN_DUP2, guarded, 0)], setpgroup=0)
    os.close(guarded)
    child = os.fork()
    if child == 0:
        try:
            os.setpgid(0, group)
            os.close(guarding)
            work_in(folder)
        except Exception:
            traceback.print_exc()
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(0)
    os.waitpid(child, 0)
    os.close(guarding)
    os.waitpid(group, 0)


def preload() -> None:
    """Leaves pytest out if it would import code of the project, which differs from one commit to the next."""
    # A plugin must be left to pytest, but what it imports need not be.
    for name in [*PRELOADED, *(["coverage"] if find_spec("pytest_cov") else [])]:
        try:
            importlib.import_module(name)
        except Exception:
            # A question that needs it will meet the same error, and report it.
            continue
    files = [str(getattr(module, "__file__", "")) for module in list(sys.modules.values())]
    if any(file.startswith(f"{sys.argv[1]}/") for file in files):
        os.execv(sys.executable, [sys.executable, "-m", "_rtscope"])
    if "pytest" in sys.modules:
        for name in ("alone", "discovery", "together"):
            importlib.import_module(f"_rtscope.run.{name}")


def main() -> None:
    """The one argument is the project's tree. Without it, nothing is preloaded."""
    del sys.path[0]
    if sys.argv[1:]:
        preload()
    gc.freeze()
    for line in sys.stdin.buffer:
        folder = os.fsdecode(line[:-1])
        answer_in_child(folder)
        open(f"{folder}/done", "wb").close()


main()
