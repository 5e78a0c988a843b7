"""Arena's speed beside that of its peers. docs/measurements.md has the figures and the method."""

import argparse
import importlib
import pkgutil
import statistics
import sys
import tempfile
from pathlib import Path

import speed_rows
from speed_rows.row import Row


def all_rows() -> dict[str, Row]:
    names = [f"speed_rows.{each.name}" for each in pkgutil.iter_modules(speed_rows.__path__)]
    return {row.name: row for name in names for row in getattr(importlib.import_module(name), "ROWS", ())}


def shown(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.4g} {unit}"


def compare(row: Row, peer: str | None, repeats: int) -> bool:
    """Print the row, and say whether it meets its target."""
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = row.sides(Path(scratch), *([peer] if row.peer else []))
        costs = [(ours(), theirs()) for _ in range(repeats)]  # in turn, so that a slow spell hits both
    if row.times_as_fast:
        ratios, words = [their / our for our, their in costs], "as fast as"
        target, met = f"at least {row.times_as_fast}", statistics.median(ratios) >= row.times_as_fast
    else:
        ratios, words = [our / their for our, their in costs], "the cost of"
        target, met = f"at most {row.times_the_cost}", statistics.median(ratios) <= row.times_the_cost
    our, their = (shown(statistics.median(side)) for side in zip(*costs, strict=True))
    print(
        f"{row.name}: {our} a {row.unit}, {statistics.median(ratios):.2f} times {words} {row.beside} "
        f"({their}; from {min(ratios):.2f} to {max(ratios):.2f}). Target {target}: {'met' if met else 'MISSED'}",
        flush=True,
    )
    return met


def main() -> None:
    rows = all_rows()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(rows)} (default: all)")
    parser.add_argument("--repeats", type=int, default=5)
    for row in rows.values():
        if row.peer:
            parser.add_argument(f"--{row.name}", dest=row.name, metavar="PEER", help=row.peer)
    given = vars(parser.parse_args())
    if unknown := [name for name in given["rows"] if name not in rows]:
        parser.error(f"there is no row {unknown[0]}. The rows are {', '.join(rows)}.")
    met = True
    for row in map(rows.get, given["rows"] or rows):
        if row.peer and not given[row.name]:
            print(f"{row.name}: skipped. It needs --{row.name}, {row.peer}.")
        else:
            met &= compare(row, given.get(row.name), given["repeats"])
    sys.exit(not met)


if __name__ == "__main__":
    main()
