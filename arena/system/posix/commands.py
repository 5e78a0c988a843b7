"""How a command is split into words, written for a person to paste, and turned into the program that it starts."""

import os
import shutil
from shlex import join, quote, split

__all__ = ["SHELL", "find_program", "join", "program_names", "quote", "split"]

SHELL = ("sh", "-c")
"""These words run the next one in the system's shell."""


def program_names(name: str) -> list[str]:
    """Return the names that the file behind a command's first word may have."""
    return [name]


def find_program(name: str, folder: str | os.PathLike[str], search_path: str | None = None) -> str | None:
    """Return the file that a command's first word means in `folder`. A path need not be executable yet."""
    if "/" in name:
        return file if os.path.isfile(file := os.path.join(folder, name)) else None
    return shutil.which(name, path=search_path)
