"""A table on stdout."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.report.text import printable


def show_table(
    title: str, headers: Sequence[str], rows: Iterable[Sequence[object]], *, left: Sequence[int]
) -> None:
    """Print a table at its full width. The columns in `left` hold text, and the others numbers."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, header in enumerate(headers):
        table.add_column(Text(printable(header)), justify="left" if index in left else "right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    # Wider than any table: cutting figures short would be worse than the terminal's own wrapping.
    console = Console(file=sys.stdout, width=10_000, highlight=False)
    with console.capture() as drawn:
        heading, *rest = printable(title).split("\n")
        console.print(Text("\n").join([Text(heading, style="bold"), *map(Text, rest)]), table)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()), end="\n\n")


def number_text(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)
