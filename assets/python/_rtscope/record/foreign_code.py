"""Notes which names of the project are looked up by code that rtscope has not read.

That is the code of libraries, of generated tests, and whatever a test compiles as it runs.
"""

from __future__ import annotations

import builtins
from _io import FileIO
from types import CodeType, FrameType
from typing import TYPE_CHECKING

from ..source.names import EVERY_NAME, LISTING, LOOKUPS, SEEING_LINES

if TYPE_CHECKING:
    from .recorder import Recorder

globals().update(__builtins__=dict(vars(builtins)))

# A library may look up any name. These are what it can see beyond that.
LINES_OF_FRAMES = {"f_lineno", "tb_lineno"}
VERSION = "__version__"


class ForeignCode:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.places = recorder, recorder.places
        # The files of libraries that have run, and that may hold a function which sees more.
        self.files_to_watch: set[str] = set()
        # The code that has been noted, by its file, first line and name.
        self.noted: set[tuple[str, int, str]] = set()

    def on_library_call(self, frame: FrameType) -> None:
        file = frame.f_globals["__file__"]
        if file not in self.files_to_watch:
            if self.places.is_library_alone(frame):
                return
            self.recorder.note("lookup", EVERY_NAME)
            is_telling = any(word.encode() in source_of(file) for word in (*LINES_OF_FRAMES, VERSION))
            (self.files_to_watch if is_telling else self.recorder.ignored_files).add(file)
        code = frame.f_code
        if key_of(code) not in self.noted:
            self.noted.add(key_of(code))
            names = names_in(code)
            if names & LINES_OF_FRAMES:
                self.recorder.note("sees", "lines")
            if VERSION in names:
                self.recorder.note("lookup", VERSION)

    def on_other_call(self, frame: FrameType) -> None:
        code = frame.f_code
        # Code that is compiled from a string has no file by which it could be known again.
        if not code.co_filename.startswith("<"):
            if key_of(code) in self.noted:
                return
            self.noted.add(key_of(code))
        elif not self.places.is_for_the_test(frame.f_back) or self.places.is_library_alone(frame):
            return
        for name in names_in(code):
            self.recorder.note("lookup", EVERY_NAME if name in LISTING or name in LOOKUPS else name)
            if name in SEEING_LINES:
                self.recorder.note("sees", "lines")


def key_of(code: CodeType) -> tuple[str, int, str]:
    return code.co_filename, code.co_firstlineno, code.co_name


def names_in(code: CodeType) -> set[str]:
    texts = [each for each in code.co_consts if type(each) is str]
    words = {word for text in texts for word in text.replace(":", ".").split(".") if word.isidentifier()}
    return {*code.co_names, *words}


def source_of(file: str) -> bytes:
    try:
        with FileIO(file) as source:
            return source.readall()
    except OSError:
        return b""
