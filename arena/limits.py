"""Limits on input. They have a module of their own so that the commands can read them without loading more."""

MAX_DEPTH = 64
"""Folders in a bot, or below a `**`. Python's own walks and copies fail some hundreds deep."""
MAX_MS = 86_400_000
MAX_SEATS = 1000
MAX_MAP_BYTES = 32 << 20
MAX_ROUNDS = 10_000
"""This is for formats that choose by results, which go through every round again to resume."""
