"""Small scripts through which another program can start a bot by one plain word."""

import os
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path


def plain_temp_folder() -> Path:
    """Make a temporary folder whose files can be run, and whose path needs no quotes."""
    for place in (tempfile.gettempdir(), "/tmp", "/var/tmp"):
        can_run = os.access(place, os.W_OK) and not os.statvfs(place).f_flag & getattr(os, "ST_NOEXEC", 0)
        if can_run and shlex.quote(place) == place:
            return Path(tempfile.mkdtemp(prefix="arena-", dir=place))
    raise OSError(
        "no temporary folder may hold programs. Set TMPDIR to one that may, without spaces in its path"
    )


def write(stem: Path, command: Sequence[str], folder: str, environment: Mapping[str, str | None]) -> Path:
    """Write a script that runs `command` in `folder`, with any further arguments. An empty command only fails."""
    lines = ["#!/bin/sh", f"cd {shlex.quote(folder)} || exit"]
    for name, value in environment.items():
        lines.append(shlex.join(["unset", name] if value is None else ["export", f"{name}={value}"]))
    lines.append(f'exec {shlex.join(command)} "$@"' if command else "exit 1")
    stem.write_bytes(os.fsencode("\n".join(lines) + "\n"))
    stem.chmod(0o700)
    return stem
