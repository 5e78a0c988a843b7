"""Formats decide who plays whom next."""

from collections.abc import Callable

from arena.formats.base import Format, FormatSetup
from arena.formats.gauntlet import Gauntlet
from arena.formats.round_robin import RoundRobin

FORMATS: dict[str, Callable[[FormatSetup], Format]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
}
"""The values of a tournament's `format`. A format raises `InputError` if the setup does not suit it."""
