"""Bounds on input that the commands need before they load anything else."""

MAX_MS = 86_400_000
MAX_SEATS = 1000
MAX_MAP_BYTES = 32 << 20
