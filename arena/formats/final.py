"""Any format, followed by a knockout among its leaders."""

from arena.errors import InputError
from arena.formats.base import DONE, Format, FormatSetup, NoPairing, Outcome, Pairing
from arena.formats.in_rounds import InRounds
from arena.formats.knockout import Knockout
from arena.formats.ratings import Ratings
from arena.formats.swiss import Swiss


class WithFinal:
    def __init__(self, main: Format, setup: FormatSetup, top: int, pairs: int) -> None:
        if isinstance(main, Knockout):
            raise InputError("a knockout ends in a final of its own. Leave out `final`, or change `format`.")
        self.main, self._setup, self._top = main, setup._replace(rounds=pairs), top
        self._present = [bot for bot in setup.bots if bot not in setup.absent]
        self.final = Knockout(self._setup._replace(bots=self._present[:top]))
        """Until the leaders are known, this only serves to count the matches."""
        self._ratings = Ratings(setup.bots, paired_by_results=isinstance(main, InRounds))
        self._playing, self._rounds = main, 0

    @property
    def total(self) -> int:
        return self.main.total + self.final.total

    def next(self) -> Pairing | NoPairing:
        pairing = self._playing.next()
        if pairing is DONE and self._playing is self.main:
            self._playing = self.final = Knockout(self._setup._replace(bots=self._leaders()), self._rounds)
            return self.final.next()
        return pairing

    def record(self, pairing: Pairing, result: Outcome) -> None:
        self._playing.record(pairing, result)
        if self._playing is self.main and not result.engine_failed:
            self._ratings.add([(pairing, result)])
            self._rounds = max(self._rounds, pairing.round + 1)

    def _leaders(self) -> list[str]:
        """Go by the standings of a Swiss, and else by the leaderboard. A lot decides between equals."""
        places: dict[str, tuple[int, ...]]
        if isinstance(self.main, Swiss):
            places = {each.bot: (each.place,) for each in self.main.places()}
        else:
            rows = self._ratings.leaderboard()
            places = {row.bot: (not row.rank, row.group or 0, row.rank or 0) for row in rows}
        return sorted(self._present, key=lambda bot: (places[bot], self._setup.lot(bot=bot)))[: self._top]
