"""The values of one column, sorted into a few labelled groups."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.stats.arrays import Floats, Ints
from arena.stats.ranges import cut_points


class Label(NamedTuple):
    text: str
    least: float | None = None
    """This and `most` are the extremes of the group's numbers."""
    most: float | None = None


UNKNOWN = Label("(unknown)")


class ColumnValues:
    """Collects a column's value for each seat played, compactly."""

    def __init__(self, name: str, kind: type) -> None:
        self.name, self.is_number = name, kind is not str and name != "seat"
        self._codes: dict[Any, int] = {}
        """Numbers stand for the values of any other column."""
        self._by_seat_count = defaultdict[int, list[Floats]](list)

    def add(self, values: Sequence[Any], seats: int) -> None:
        if self.name == "seat":  # The second of two seats is not the second of four.
            values = [(seats, seat) for seat in values]
        if not self.is_number:
            codes = self._codes
            values = [None if value is None else codes.setdefault(value, len(codes)) for value in values]
        self._by_seat_count[seats].append(np.array(values, np.float64))

    def numbers(self) -> Floats:
        """All values by seat count, with NaN for a missing one. Others are given as their place in `labels`."""
        values = np.concatenate([part for _, parts in sorted(self._by_seat_count.items()) for part in parts])
        if not self.is_number:
            known = ~np.isnan(values)
            places = np.argsort([self._codes[value] for value in sorted(self._codes)])
            values[known] = places[values[known].astype(np.int64)]
        return values

    def labels(self) -> list[Label]:
        if self.name == "seat":
            mixed = len(self._by_seat_count) > 1
            return [
                Label(f"{seat} of {seats}" if mixed else str(seat)) for seats, seat in sorted(self._codes)
            ]
        return list(map(Label, sorted(self._codes)))


class Grouping:
    """The groups for these `numbers` of a column. Missing values have the last."""

    def __init__(self, column: ColumnValues, numbers: Floats) -> None:
        if column.is_number:
            known = numbers[~np.isnan(numbers)]
            self._cuts = cut_points(known)
            self.labels = [*_label_ranges(np.unique(known), self._cuts), UNKNOWN]
        else:
            self.labels = [*column.labels(), UNKNOWN]
            self._cuts = list(range(1, len(self.labels) - 1))

    def places(self, numbers: Floats) -> Ints:
        """Each number's group, as a place in `labels`."""
        return np.where(
            np.isnan(numbers), len(self.labels) - 1, np.searchsorted(self._cuts, numbers, "right")
        )


def _label_ranges(distinct: Floats, cuts: list[float]) -> Iterator[Label]:
    whole, ends = bool((distinct % 1 == 0).all()), [f"{cut:z.15g}" for cut in cuts]
    for at, values in enumerate(np.split(distinct, distinct.searchsorted(cuts)) if len(distinct) else ()):
        least, most = float(values[0]), float(values[-1])
        if whole:
            text = f"{least:z.15g}" if least == most else f"{least:z.15g} to {most:z.15g}"
        elif least == most:
            text = f"{least:z.6g}"
        elif at == len(cuts):
            text = f"{ends[-1]} or more"
        else:
            text = f"{ends[at - 1]} to under {ends[at]}" if at else f"under {ends[0]}"
        yield Label(text, least, most)
