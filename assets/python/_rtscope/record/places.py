"""Tells whose code a frame runs, and on whose behalf."""

from __future__ import annotations

import builtins
import os
from types import FrameType

globals().update(__builtins__=dict(vars(builtins)))

# The places in which code can lie.
STANDARD, HARNESS, RECORDER, LIBRARY, PROJECT, ELSEWHERE = range(6)

HARNESS_PACKAGES = ("_pytest", "pytest", "pluggy", "iniconfig", "py.py", "xdist", "coverage", "_hypothesis")
# These are as good as part of the standard library.
BACKPORTS = ("typing_extensions", "exceptiongroup", "backports", "tomli", "packaging", "pygments", "_distutils_hack")
# What runs beneath these is pytest's own work, even if a test asked for it. Hypothesis reads every source,
# for constants to try among its random values.
OWN_WORK = ("pluggy", "_pytest.assertion", "_pytest.tmpdir", "hypothesis")
IMPORTERS = ("importlib._bootstrap", "_frozen_importlib")

STANDARD_FOLDER = os.path.dirname(os.__file__) + "/"
RECORDER_FOLDER = os.path.dirname(os.path.dirname(__file__)) + "/"


def module_of(frame: FrameType) -> str:
    name = frame.f_globals.get("__name__")
    return name if type(name) is str else ""


def is_importer(frame: FrameType) -> bool:
    return module_of(frame).startswith(IMPORTERS)


class Places:
    def __init__(self, project_folders: list[str], library_folders: list[str]) -> None:
        self.project_folders = tuple(f"{folder}/" for folder in project_folders)
        self.library_folders = tuple(f"{folder}/" for folder in library_folders)
        # Nothing in these differs between two tests.
        self.installed_folders = (*self.library_folders, STANDARD_FOLDER, RECORDER_FOLDER)
        self.known: dict[object, int] = {None: ELSEWHERE}

    def of_frame(self, frame: FrameType) -> int:
        # Asking a frame for its code would be an audit event, and so be slow.
        file = frame.f_globals.get("__file__")
        try:
            return self.known[file]
        except KeyError:
            place = self.known[file] = self.of_file(file) if type(file) is str else ELSEWHERE
            return place

    def of_file(self, file: str) -> int:
        if file.startswith(self.project_folders):
            return PROJECT
        if file.startswith(RECORDER_FOLDER):
            return RECORDER
        for folder in self.library_folders:
            if file.startswith(folder):
                package = file[len(folder) :]
                if package.startswith((*BACKPORTS, "__editable__", "_editable")):
                    return STANDARD
                return HARNESS if package.startswith(HARNESS_PACKAGES) else LIBRARY
        return STANDARD if file.startswith((STANDARD_FOLDER, "<frozen")) else ELSEWHERE

    def is_for_the_test(self, innermost: FrameType | None) -> bool:
        """Whether the project, a library or a plugin wants what the frame does, and not pytest itself."""
        is_in_pytest = False
        frame = innermost
        while frame is not None:
            place = self.of_frame(frame)
            if place != STANDARD and place != RECORDER:
                module = module_of(frame)
                if module.startswith(OWN_WORK):
                    return False
                is_in_pytest = is_in_pytest or module.startswith(("_pytest.", "pytest_cov", "coverage", "iniconfig"))
                if place == PROJECT or not is_in_pytest:
                    return True
            frame = frame.f_back
        return False

    def is_beneath_project(self, frame: FrameType | None) -> bool:
        """Where the project is pluggy, pytest calls every hook through it, which does not count."""
        while frame is not None and (self.of_frame(frame) != PROJECT or module_of(frame).startswith("pluggy")):
            frame = frame.f_back
        return frame is not None

    def is_library_alone(self, frame: FrameType | None) -> bool:
        """Whether a library runs without having been given anything of the project.

        That is so while it is imported, and while pytest asks one of its objects whether that is a test.
        """
        is_in_library = False
        while frame is not None:
            place = self.of_frame(frame)
            if place == PROJECT:
                return False
            if is_in_library and is_importer(frame):
                return True
            caller = frame.f_back
            if place == LIBRARY and caller is not None and module_of(caller).startswith("_pytest."):
                return frame.f_code.co_name == "__getattr__" and not self.is_beneath_project(caller)
            is_in_library = is_in_library or place != ELSEWHERE
            frame = caller
        return False
