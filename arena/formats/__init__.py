"""Formats decide who plays whom next."""

from collections.abc import Callable

from arena.formats.adaptive import Adaptive
from arena.formats.base import Format, FormatSetup
from arena.formats.gauntlet import Gauntlet
from arena.formats.knockout import Knockout
from arena.formats.round_robin import RoundRobin
from arena.formats.swiss import Swiss

FORMATS: dict[str, Callable[[FormatSetup], Format]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "swiss": Swiss,
    "adaptive": Adaptive,
    "knockout": Knockout,
}
"""The values of a tournament's `format`. A format raises `InputError` if the setup does not suit it."""
