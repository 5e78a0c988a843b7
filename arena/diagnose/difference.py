"""A worker does this part of `arena diff`: the old version plays, and the new one is asked the same."""

from contextlib import closing
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from arena.diagnose.choices import Choice, same_effect
from arena.diagnose.probe import (
    Divergence,
    Exchange,
    Probe,
    ProbeMatch,
    Sample,
    ask_again,
    find_nondeterminism,
    record,
)
from arena.games.interface import Game
from arena.match.pool import BotPool
from arena.match.referee import STOPPED, StopMatch
from arena.match.replay import Move
from arena.match.spec import Seat


class DiffSpec(Struct, frozen=True, tag=True):
    """A batch of games starts with fresh processes, so its result does not depend on the worker."""

    id: str
    new: Seat
    matches: list[ProbeMatch]
    """The old version is the bot under test in these."""
    max_positions: int | None
    """This limit holds for each game."""


class Finding(Struct, frozen=True):
    """In this position the versions chose differently, or at least one of them faulted."""

    turn: int
    """Turn 0 stands for the start message."""
    new: Choice
    old: Choice
    drawing: str = ""
    private_views: bool = False
    """This is true if the seats observe different things in the position."""
    new_nondeterminism: Divergence | None = None
    """Here a fresh process of the new version disagreed with the one that played."""
    old_nondeterminism: Divergence | None = None

    @property
    def is_shared_fault(self) -> bool:
        """Two equal faults in mid-game are the same behaviour. Two timeouts prove nothing."""
        return bool(self.turn and self.old.fault and self.new.equals(self.old) and not self.old.timed_out)


class GameRecord(Struct, frozen=True):
    positions: int
    """Both versions chose the same in this many positions."""
    cut_short: bool
    finding: Finding | None


class DiffRecord(Struct, frozen=True, tag=True):
    id: str
    games: list[GameRecord]
    """The list ends with the first finding that is not a shared fault."""


def find_difference(spec: DiffSpec, pool: BotPool) -> DiffRecord:
    games = []
    with closing(pool):
        for match in spec.matches:
            games.append(game := _Versions(match, spec, pool).compare())
            if game.finding and not game.finding.is_shared_fault:
                break
    return DiffRecord(spec.id, games)


class _Versions:
    """The new version is asked after each move of the old one, so an early difference is found at once."""

    def __init__(self, match: ProbeMatch, spec: DiffSpec, pool: BotPool) -> None:
        self._pool, self._seat = pool, match.seat
        sample = Sample(turns=spec.max_positions) if spec.max_positions else Sample()
        # With a full bank in every turn, no bot's inputs depend on timing.
        self._old = Probe(match, pool, "old", sample, full_bank=True)
        self._new = Probe(match.with_bot(spec.new), pool, "new")
        self._divergence: Divergence | None = None
        self._drawing, self._private_views = "", False

    def compare(self) -> GameRecord:
        old, new = self._old, self._new
        record(old, self._pool, after_moves=self._ask_new)
        # If the match had no step, the new version has yet to be started.
        divergence = self._divergence or ask_again(old.run, new)
        positions = max(0, len(new.run.turns) - bool(divergence))
        if not divergence and old.fault:  # The rules have refused the action that both chose.
            new.forfeit(old.fault.turn, old.fault.message)
            divergence = Divergence(old.run.exchanges[-1], new.run.exchanges[-1])
        if divergence:
            self._pool.kill_busy()
            return GameRecord(positions, False, self._explain(divergence))
        for player in (new.player, old.player):
            if player.process:
                player.process.send(old.run.end_line)
                player.release()
        return GameRecord(positions, bool(old.run.result and old.run.result.reason == STOPPED), None)

    def _ask_new(self, game: Game[Any], moves: dict[int, Move]) -> None:
        def alike(old: Exchange, new: Choice) -> bool:
            actions = {seat: move.action for seat, move in moves.items() if move.answered}
            return new.resembles(old.choice) and same_effect(game, actions, self._seat, new)

        if divergence := ask_again(self._old.run, self._new, alike):
            own_view = game.observe(self._seat)
            self._divergence, self._drawing = divergence, game.draw()
            self._private_views = any(game.observe(seat) != own_view for seat in range(game.seats))
            raise StopMatch

    def _explain(self, divergence: Divergence) -> Finding:
        """If the versions really differ, find out whether each at least agrees with itself."""
        turn, new, old = divergence.turn, divergence.again.choice, divergence.first.choice
        finding = Finding(turn, new, old, self._drawing, self._private_views)
        if new.equals(old) or new.timed_out or old.timed_out:
            return finding
        if self._new.run.match.bot.version == self._old.run.match.bot.version:
            return replace(finding, new_nondeterminism=divergence, old_nondeterminism=divergence)
        return replace(
            finding,
            new_nondeterminism=find_nondeterminism(self._new.run.until(turn), self._pool),
            old_nondeterminism=find_nondeterminism(self._old.run.until(turn), self._pool),
        )
