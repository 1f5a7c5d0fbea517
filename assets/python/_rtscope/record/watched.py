"""Stands in for the built-in functions that raise no audit event."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from types import MethodType
from typing import Any

globals().update(__builtins__=dict(vars(builtins)))


class Watched:
    """A built-in function whose calls are reported. Like one, it does not become a method."""

    def __init__(self, function: Callable[..., Any], report: Callable[..., None]) -> None:
        self.__wrapped__, self.report = function, report
        for name in ("__name__", "__qualname__", "__module__", "__doc__"):
            setattr(self, name, getattr(function, name, None))

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        try:  # noqa: SIM105
            self.report(*arguments, **options)
        except (TypeError, ValueError):
            # The function will refuse these arguments in its own words, or no Python code has called it.
            pass
        try:
            return self.__wrapped__(*arguments, **options)
        except BaseException as error:
            # This frame is to be in no traceback.
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> tuple[object, ...]:
        return getattr, (self.__wrapped__, "__call__")


class WatchedMethod(Watched):
    def __get__(self, instance: object, _owner: object = None) -> object:
        return self if instance is None else MethodType(self, instance)
