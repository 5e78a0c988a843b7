"""Tables on stdout."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.views.escaping import printable

_ANY_WIDTH = 1 << 20
"""Cutting figures short would be worse than the terminal's own wrapping."""
_ASCII_HEAD = box.Box(str(box.SIMPLE_HEAD).replace("─", "-"), ascii=True)
"""Where the output is not UTF-8, as in a pipe on Windows, Rich's own substitute would put bars between the columns."""


def show_table(
    title: str, headers: Sequence[str], rows: Iterable[Sequence[object]], *, left: Sequence[int]
) -> None:
    """The columns in `left` hold text, and the others numbers."""
    console = Console(width=_ANY_WIDTH)
    rule = _ASCII_HEAD if console.options.ascii_only else box.SIMPLE_HEAD
    table = Table(box=rule, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    columns = [list(map(_cell, column)) for column in zip(headers, *rows, strict=True)]
    for at, (header, *_) in enumerate(columns):
        table.add_column(header, justify="left" if at in left else "right")
    # Rich spends its time on each cell, so a whole column goes in as one cell of many lines.
    table.add_row(*(Text("\n").join(cells) for _, *cells in columns))
    heading, *rest = printable(title).split("\n")
    with console.capture() as captured:
        console.print(Text(heading, style="bold"), *map(Text, rest), table, sep="\n")
    print(re.sub(" +\n", "\n", captured.get()))


def _cell(value: object) -> Text:
    return Text(re.sub(r"[\t\n]", " ", printable(str(value))))


def number_text(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)
