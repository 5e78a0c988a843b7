"""An event's matches in memory, where later runs cannot change them. Compression lets a million fit."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

import msgspec

from arena.store.schema import StoredMatch

BATCH = 500
"""A batch is small enough to stay in the processor's cache, and to be unpacked for the sake of one match."""
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[StoredMatch]).decode


def batched(matches: Iterable[StoredMatch]) -> Iterator[list[StoredMatch]]:
    stream = iter(matches)
    while batch := list(islice(stream, BATCH)):
        yield batch


class MatchList:
    def __init__(self) -> None:
        self._batches: list[bytes] = []
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[StoredMatch]:
        for number in range(len(self._batches)):
            yield from self._unpack(number)

    def add(self, batch: Sequence[StoredMatch]) -> None:
        """Add a batch. Every batch but the last must hold `BATCH` matches."""
        self._batches.append(zlib.compress(_encode(batch), 1))
        self._count += len(batch)

    def pick(self, positions: Sequence[int]) -> Iterator[StoredMatch]:
        for number, together in groupby(positions, lambda position: position // BATCH):
            batch = self._unpack(number)
            yield from (batch[position % BATCH] for position in together)

    def _unpack(self, number: int) -> list[StoredMatch]:
        return _decode(zlib.decompress(self._batches[number]))
