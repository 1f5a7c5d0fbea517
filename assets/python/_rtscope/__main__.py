"""`python -m _rtscope COMMAND REQUEST ANSWER`, the last two being JSON files."""

import json
import sys
from typing import Any


def answer(command: str, request: dict[str, Any]) -> object:
    # Imported late: a recording must begin before pytest is loaded.
    if command == "outline":
        from .outline import outline_files

        return outline_files(request["files"])
    if command == "packages":
        from .packages import describe

        return describe()
    if command == "discover":
        from .discovery import discover

        return discover(request["arguments"], request["folder"], request["scratch"])
    from .recorder import Recorder

    changed = [(kind, scope, name) for kind, scope, name in request["destinations"]]
    recorder = Recorder(request["tree"], request["folder"], request["outlines"], changed)
    if request["records"]:
        recorder.start()
    from .running import run_files

    return run_files(request, recorder)


def main(command: str, request_file: str, answer_file: str) -> None:
    with open(request_file, encoding="utf-8") as file:
        request = json.load(file)
    result = answer(command, request)
    with open(answer_file, "w", encoding="utf-8", errors="replace") as file:
        json.dump(result, file, ensure_ascii=False)


main(*sys.argv[1:])
