"""How a command is split into words, written for a person to paste, and turned into the program that it starts."""

import os
import shutil
from shlex import join, quote, split

__all__ = [
    "SHELL",
    "STATIC_FLAGS",
    "find_program",
    "join",
    "program_names",
    "quote",
    "quote_for_shell",
    "split",
]

SHELL = ("sh", "-c")
"""These words run the next one in the system's shell."""
STATIC_FLAGS: tuple[str, ...] = ()
"""A C++ compiler needs these for its programs to run whatever PATH holds."""


def quote_for_shell(word: str) -> str:
    """Make a word stay text in a line for `SHELL`. On Windows this raises `OSError` if it cannot."""
    return quote(word)


def program_names(name: str) -> list[str]:
    """Return the names that the file behind a command's first word may have."""
    return [name]


def find_program(name: str, folder: str | os.PathLike[str], search_path: str | None = None) -> str | None:
    """Return the file that a command's first word means in `folder`. A path need not be executable yet."""
    if "/" in name:
        return file if os.path.isfile(file := os.path.join(folder, name)) else None
    return shutil.which(name, path=search_path)
