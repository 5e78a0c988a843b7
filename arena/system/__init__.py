"""Everything that differs between operating systems. Only this file chooses a system's side."""

from arena.system.posix import files

__all__ = ["files"]
