"""Random numbers that are the same on every version of Python.

The `random` module promises that only for `random()`, and is slow to seed and to copy. This is
SplitMix64 (Steele, Lea and Flood, 2014), whose whole state is one integer.
"""

import struct
from collections.abc import Iterator, MutableSequence, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

__all__ = ["Dice"]

T = TypeVar("T")

_MASK = (1 << 64) - 1
_GOLDEN_GAMMA = 0x9E3779B97F4A7C15

# `Dice.batch` computes many draws side by side in one integer. Each has a lane of 128 bits, which holds a product.
_LANES = 64
_LANE_ONES = sum(1 << 128 * lane for lane in range(_LANES))
_LANE_MASKS = _LANE_ONES * _MASK
_LANE_GAMMAS = sum((lane + 1) * _GOLDEN_GAMMA << 128 * lane for lane in range(_LANES))
_unpack_lanes = struct.Struct("<" + "Q8x" * _LANES).unpack


class Dice:
    """A random number generator that is seeded with any number of integers, as in `Dice(seed, PURPOSE, turn)`."""

    __slots__ = ("_state",)

    def __init__(self, *key: int) -> None:
        self._state = 0
        for part in key:
            self._state ^= part & _MASK
            self._state = self.bits()

    def copy(self) -> "Dice":
        twin = Dice()
        twin._state = self._state
        return twin

    def bits(self) -> int:
        """64 random bits."""
        self._state = mixed = (self._state + _GOLDEN_GAMMA) & _MASK
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & _MASK
        return mixed ^ mixed >> 31

    def batch(self) -> tuple[int, ...]:
        """Return the next 64 results of `bits`, several times faster than 64 calls would."""
        mixed = (self._state * _LANE_ONES + _LANE_GAMMAS) & _LANE_MASKS
        self._state = (self._state + _LANES * _GOLDEN_GAMMA) & _MASK
        mixed = ((mixed ^ mixed >> 30) & _LANE_MASKS) * 0xBF58476D1CE4E5B9 & _LANE_MASKS
        mixed = ((mixed ^ mixed >> 27) & _LANE_MASKS) * 0x94D049BB133111EB & _LANE_MASKS
        return _unpack_lanes((mixed ^ mixed >> 31).to_bytes(16 * _LANES, "little"))

    def stream(self, count: int) -> Iterator[int]:
        """Return the next `count` results of `bits`. They are computed in batches, and only as they are read."""
        twin = self.copy()
        self._state = (self._state + count * _GOLDEN_GAMMA) & _MASK
        return islice(chain.from_iterable(iter(twin.batch, None)), count)

    def below(self, bound: int) -> int:
        """An integer from 0 to `bound` - 1."""
        # This repeats `bits` to save a call, because nearly every draw comes through here.
        self._state = mixed = (self._state + _GOLDEN_GAMMA) & _MASK
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & _MASK
        return (mixed ^ mixed >> 31) * bound >> 64

    def between(self, low: int, high: int) -> int:
        """An integer from `low` to `high`, both included."""
        return low + self.below(high - low + 1)

    def fraction(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return (self.bits() >> 11) / (1 << 53)

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = self.below(last + 1)
            items[last], items[other] = items[other], items[last]
