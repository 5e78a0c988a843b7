"""Tables on stdout. Rich's tables take over a millisecond a row, which is too slow for thousands of bots."""

import os
import re
import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from arena.views.escaping import printable

_BREAKS = re.compile(r"[\t\n]")


def show_table(
    title: str, headers: Sequence[str], rows: Iterable[Sequence[object]], *, left: Sequence[int]
) -> None:
    """Print a table at its full width, since cutting figures short would be worse than the terminal's wrapping.

    The columns in `left` hold text, and the others numbers.
    """
    columns = [
        _aligned(cells, left=index in left) for index, cells in enumerate(zip(headers, *rows, strict=True))
    ]
    header, *body = ("  ".join(cells) for cells in zip(*columns, strict=True))
    heading, *rest = printable(title).split("\n")
    unicode = (getattr(sys.stdout, "encoding", None) or "utf-8").lower().startswith("utf")
    lines = [_bold(heading), *rest, _bold(header), ("─" if unicode else "-") * cell_len(header), *body]
    print("\n".join(line.rstrip() for line in lines), end="\n\n")


def _aligned(cells: Sequence[object], *, left: bool) -> list[str]:
    texts = [_BREAKS.sub(" ", printable(str(cell))) for cell in cells]
    width = max(map(cell_len, texts))
    gaps = (" " * (width - cell_len(text)) for text in texts)
    return [text + gap if left else gap + text for text, gap in zip(texts, gaps, strict=True)]


def _bold(line: str) -> str:
    styled = sys.stdout and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return f"\x1b[1m{line.rstrip()}\x1b[0m" if styled else line


def number_text(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)
