"""What the native code has to tell, as Python's warnings and log."""

import inspect
import logging
import warnings


class MeshWarning(UserWarning):
    """Something is wrong with a file or a mesh, but the work went on. `code` names its kind, and never changes."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def report(problems: list[tuple[str, str]], notes: list[str]) -> None:
    for note in notes:
        logging.getLogger("planish").info("%s", note)
    # A warning points at the caller's line, however deep in the package it arose.
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(("planish.", "functools")):
        frame, level = frame.f_back, level + 1
    for message, code in problems:
        warnings.warn(MeshWarning(message, code), stacklevel=level)
