"""The referee plays one match: it asks the players in turn, steps the game, and ranks those that faulted."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, TypeAlias

from msgspec.structs import replace

from arena.games.interface import FAULT, Game, Json, Result, ranks_by
from arena.match.facts import checked_facts
from arena.match.opening import OpeningPlayer
from arena.match.player import Player
from arena.match.pool import BotPool
from arena.match.position import game_at
from arena.match.process_player import ProcessPlayer
from arena.match.replay import Move, Recorder, create_game, hash_start
from arena.match.spec import MatchRecord, MatchSpec, SeatResult

STOPPED = "stopped"

BeforeMoves: TypeAlias = Callable[[Game[Any]], None]
AfterMoves: TypeAlias = Callable[[Game[Any], dict[int, Move]], None]


class StopMatch(Exception):  # noqa: N818 (It is no error.)
    """A hook or a player's `move` raises this to end the match as it stands, with the reason `STOPPED`."""


def play_match(spec: MatchSpec, pool: BotPool) -> MatchRecord:
    """Play a match between bots' processes."""
    try:
        return Referee(spec, [ProcessPlayer(spec, index, pool) for index in range(len(spec.seats))]).play()
    finally:
        pool.kill_busy()


class Referee:
    """`players` has one player for each seat. In each step, the seats in `ask_last` follow the others."""

    def __init__(self, spec: MatchSpec, players: Sequence[Player], *, ask_last: Collection[int] = ()) -> None:
        if position := spec.position:
            players = [OpeningPlayer(player, seat, position.steps) for seat, player in enumerate(players)]
        self._spec, self._players, self._ask_last = spec, players, ask_last
        self.game = game = create_game(spec)
        self._recorder = Recorder(spec, game)
        self._facts = checked_facts(game.facts())
        self._start_hash = hash_start(game_at(position) if position else game)
        self._ended_by_fault = False
        self.early_drops = list(position.early_drops) if position else []
        """These groups of seats were dropped before the first step, in this order."""
        for seats in self.early_drops:
            game.drop(seats)
        self._lost_in_opening = {seat: 0 for seats in self.early_drops for seat in seats}
        """The turn in which a fault of the position's own match took each seat out."""

    def play(
        self, before_moves: BeforeMoves | None = None, after_moves: AfterMoves | None = None
    ) -> MatchRecord:
        """The hooks are called in each step, before the game changes. They must not change it themselves."""
        try:
            for game in self.steps(after_moves):
                if before_moves:
                    before_moves(game)
        except StopMatch:
            return self.finish(stopped=True)
        return self.finish()

    def finish(self, *, stopped: bool = False) -> MatchRecord:
        """Tell the players the result, after the last of `steps` or in place of the next."""
        game, players, result = self.game, self._players, self.standing()
        if stopped:
            result = replace(result, reason=STOPPED)
        for player in players:
            player.leave(game, result)
        seats, logs = [], []
        for seat, player, rank, score in zip(
            self._spec.seats, players, result.ranks, result.scores, strict=True
        ):
            report = player.report()
            status = player.fault.status if player.fault else "ok"
            seats.append(
                SeatResult(seat.bot, seat.version, rank, score, status, *report[1:], identity=seat.identity)
            )
            logs.append(report.log)
        replay, moves_hash = self._recorder.finish(game, self.early_drops, logs)
        faults = [player.fault for player in players if player.fault]
        return MatchRecord(
            self._spec.id,
            seats,
            game.turn,
            result.reason,
            self._start_hash,
            moves_hash,
            faults,
            replay,
            self._facts,
        )

    def _start(self) -> bool:
        """Start the players, and say whether there is a match to play."""
        if not self._drop_faulted():
            return False
        for seat in self.game.playing():
            self._players[seat].start(self.game)
        return self._drop_faulted()

    def _drop_faulted(self) -> bool:
        """Drop the seats that are absent or failed to start, and say whether the match goes on."""
        faulted = [seat for seat in self.game.playing() if self._players[seat].fault]
        if not faulted or self._spec.opening_turns:
            return True
        self.game.drop(faulted)
        self.early_drops.append(faulted)
        return self._goes_on_after_fault()

    def steps(self, after_moves: AfterMoves | None = None) -> Iterator[Game[Any]]:
        """Start the players and play the match. The game is yielded before each step's moves are asked for."""
        if not self._start():
            return
        game, players, recorder, ask_last = self.game, self._players, self._recorder, self._ask_last
        present = game.seats
        while movers := game.to_move():
            if len(movers) < present and len(playing := game.playing()) < present:
                present = len(playing)
                self._dismiss_all_but(playing)
            yield game
            moves: dict[int, Move] = {}
            actions: dict[int, Json] = {}
            for seat in sorted(movers, key=ask_last.__contains__) if ask_last else movers:
                move = moves[seat] = players[seat].move(game)
                if move.answered:
                    actions[seat] = move.action
            if after_moves:
                after_moves(game, moves)
            silent = [seat for seat in movers if seat not in actions] if len(actions) < len(movers) else ()
            forfeits = game.step(actions, silent)
            recorder.add_step(game.turn, actions, moves)
            if silent or forfeits:
                for seat, reason in forfeits.items():
                    players[seat].forfeit(game.turn, reason)
                if game.turn <= self._spec.opening_turns:
                    self._lost_in_opening |= dict.fromkeys([*silent, *forfeits], game.turn)
                elif not self._goes_on_after_fault():
                    return

    def _dismiss_all_but(self, playing: list[int]) -> None:
        result = self.standing()
        for seat, player in enumerate(self._players):
            if seat not in playing:
                player.leave(self.game, result)

    def _goes_on_after_fault(self) -> bool:
        self._ended_by_fault = self._spec.on_fault == "last" and len(self.game.playing()) < 2
        return not self._ended_by_fault

    def standing(self) -> Result:
        """Give the game's result, with the seats that faulted placed as `on_fault` says."""
        result = self.game.result()
        fault_turns = {seat: player.fault.turn for seat, player in enumerate(self._players) if player.fault}
        fault_turns |= self._lost_in_opening
        if self._spec.on_fault == "rules" or not fault_turns:
            return result
        merits = [
            (0, fault_turns[seat]) if seat in fault_turns else (1, -rank)
            for seat, rank in enumerate(result.ranks)
        ]
        return Result(ranks_by(merits), result.scores, FAULT if self._ended_by_fault else result.reason)
