"""The side of `arena.system` for Linux and macOS."""
