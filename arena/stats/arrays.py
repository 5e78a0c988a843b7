"""Array types and the grouping that the other modules share."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Sparse: TypeAlias = "csr_array[np.float64, tuple[int, int]]"

BATCH_CELLS = 1_000_000


def sum_at(index: NDArray[np.integer], values: Floats | Ints, size: int) -> Floats:
    """Sum the values that belong to each index below `size`."""
    return np.bincount(index, values, size).astype(np.float64, copy=False)


def sum_by(keys: Ints, *columns: Floats) -> tuple[Ints, list[Floats]]:
    """Return the distinct keys in rising order, and each column summed by key."""
    distinct, index = np.unique(keys, return_inverse=True)
    return distinct, [sum_at(index, column, len(distinct)) for column in columns]


def number(values: Ints | Floats) -> Ints:
    """Number the distinct values from 0, in rising order."""
    return np.unique(values, return_inverse=True)[1]


def number_rows(columns: Iterable[NDArray[np.integer]]) -> Ints:
    """Number the distinct rows of a table of non-negative 32-bit integers, given by column."""
    keys = np.zeros(1, np.int64)
    for column in columns:
        base = int(column.max(initial=0)) + 1
        if (int(keys.max(initial=0)) + 1) * base >= 1 << 63:
            keys = number(keys)
        keys = keys * base + column
    return number(keys)


def slices(items: int, cells_each: int) -> Iterator[slice]:
    """Cut the items into batches, to limit the size of arrays that have many cells for each item."""
    step = max(1, BATCH_CELLS // max(cells_each, 1))
    return (slice(begin, begin + step) for begin in range(0, items, step))


def stack_rows(parts: Sequence[Sparse]) -> Sparse:
    return csr_array(vstack(parts, format="csr"))


def optional(values: Floats) -> list[float | None]:
    """Replace NaN and infinity by None, which is how a record marks a missing figure."""
    return [value if math.isfinite(value) else None for value in values.tolist()]
