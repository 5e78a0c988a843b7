"""Small scripts through which another program can start a bot by one plain word."""

import os
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from arena.system.posix.files import remove_tree


def plain_temp_folder(owner: str) -> Path:
    """Make a temporary folder whose files can be run, and whose path needs no quotes.

    It replaces any that the same `owner` left when it was killed.
    """
    for place in (tempfile.gettempdir(), "/tmp", "/var/tmp"):
        can_run = os.access(place, os.W_OK) and not os.statvfs(place).f_flag & getattr(os, "ST_NOEXEC", 0)
        if can_run and shlex.quote(place) == place:
            for left in Path(place).glob(f"arena-{owner}-*"):
                remove_tree(left)
            return Path(tempfile.mkdtemp(prefix=f"arena-{owner}-", dir=place))
    raise OSError(
        "no temporary folder may hold programs. Set TMPDIR to one that may, without spaces in its path"
    )


def write(stem: Path, command: Sequence[str], folder: str, environment: Mapping[str, str | None]) -> str:
    """Write a script that runs `command` in `folder`, with any further arguments. An empty command only fails."""
    lines = ["#!/bin/sh", f"cd {shlex.quote(folder)} || exit"]
    for name, value in environment.items():
        if name.isascii() and name.isidentifier():
            lines.append(shlex.join(["unset", name] if value is None else ["export", f"{name}={value}"]))
        elif command and value is not None:  # A shell refuses a name such as `my.option`.
            command = ["env", "--", f"{name}={value}", *command]
    lines.append(f'exec {shlex.join(command)} "$@"' if command else "exit 1")
    stem.write_bytes(os.fsencode("\n".join(lines) + "\n"))
    stem.chmod(0o700)
    return str(stem)
