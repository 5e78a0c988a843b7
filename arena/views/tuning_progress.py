"""Live progress of a tuning: the bar of any run, with the present values."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from arena.formats.base import Format
from arena.formats.search import Search
from arena.formats.tuning import TuningFormat
from arena.views.escaping import printable
from arena.views.progress import TerminalListener


class _Values:
    """The bar makes text of this only when it is drawn."""

    def __init__(self, search: Search) -> None:
        self._search = search

    def __str__(self) -> str:
        values = " ".join(f"{name}={value:.4g}" for name, value in self._search.best().items())
        return printable(f"{'tuning' if self._search.waiting else 'testing'} {values}")


class TuningProgress(TerminalListener):
    @contextmanager
    def working(self, total: int, done: int, unit: str, formats: Sequence[Format] = ()) -> Iterator[None]:
        (format,) = formats
        assert isinstance(format, TuningFormat)
        # The line has no bar, so that a terminal has room for the values.
        line = "{n:,}/{total:,} [{elapsed}<{remaining}] {postfix}"
        self.bar_options = {"bar_format": line, "postfix": _Values(format.search)}
        with super().working(total, done, unit, formats):
            yield

    def warn_about(self, bot: str, warnings: object) -> None:
        """The result has these once, and not for each of the bot's roles."""
