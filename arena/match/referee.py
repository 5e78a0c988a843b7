"""Plays one match: asks the seats one after the other, steps the game, and ranks those that faulted."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from arena.games.interface import Game, Result, ranks_by
from arena.hashing import hash_number
from arena.match.player import Player
from arena.match.pool import BotPool
from arena.match.replay import Recorder
from arena.match.spec import MatchRecord, MatchSpec, OnFault
from arena.registry import game_class


def play_match(spec: MatchSpec, pool: BotPool, players: Sequence[Player] = ()) -> MatchRecord:
    """`players`, one for each seat, stand in for the ordinary ones."""
    try:
        players = players or [Player(spec, index, pool) for index in range(len(spec.seats))]
        return Referee(spec, players).play()
    finally:
        pool.kill_busy()


def standing(game: Game[Any], fault_turns: Mapping[int, int], on_fault: OnFault) -> Result:
    """The game's result, with the seats that faulted placed as `on_fault` says."""
    result = game.result()
    if on_fault == "rules" or not fault_turns:
        return result
    merits = [
        (0, fault_turns[seat]) if seat in fault_turns else (1, -rank)
        for seat, rank in enumerate(result.ranks)
    ]
    ended_by_fault = max(fault_turns.values()) == game.turn and len(game.playing()) < 2
    return Result(ranks_by(merits), result.scores, "fault" if ended_by_fault else result.reason)


class Referee:
    def __init__(self, spec: MatchSpec, players: Sequence[Player]) -> None:
        self._spec = spec
        self._game = game_class(spec.game).create(
            seats=len(spec.seats), seed=spec.seed, map_text=spec.map_text, **spec.options
        )
        self._players = players
        self._recorder = Recorder(spec, self._game)

    def play(self) -> MatchRecord:
        game, players = self._game, self._players
        start_hash = hash_number(game.integer_state(), game.seed if game.has_chance() else None)
        if self._start():
            self._play_turns(game.to_move)
        result = self._standing()
        for player in players:
            player.leave(game, result)
        replay, moves_hash = self._recorder.finish(game, [player.log() for player in players])
        return MatchRecord(
            self._spec.id,
            [player.seat_result(result) for player in players],
            game.turn,
            result.reason,
            start_hash,
            moves_hash,
            [player.fault for player in players if player.fault],
            replay,
        )

    def _start(self) -> bool:
        """Start the bots, and say whether there is a match to play."""
        if not self._drop_faulted():
            return False
        for seat in self._game.playing():
            self._players[seat].start(self._game)
        return self._drop_faulted()

    def _drop_faulted(self) -> bool:
        if faulted := [seat for seat in self._game.playing() if self._players[seat].fault]:
            self._game.drop(faulted)
            self._recorder.early_drops.append(faulted)
        return not (faulted and self._too_few_left())

    def _play_turns(self, to_move: Callable[[], list[int]]) -> None:
        """`to_move` gives the seats of each step, in the order in which they are asked."""
        game, players, recorder = self._game, self._players, self._recorder
        present = game.seats
        while movers := to_move():
            if len(movers) < present and len(playing := game.playing()) < present:
                present = len(playing)
                result = self._standing()
                for player in players:
                    if player.index not in playing:
                        player.leave(game, result)
            actions: dict[int, Any] = {}
            reply_bytes = 0
            for seat in movers:
                player = players[seat]
                player.move(game, actions, recorder.chunk)
                reply_bytes += len(player.output.last_reply)
            silent = [seat for seat in movers if seat not in actions] if len(actions) < len(movers) else ()
            forfeits = game.step(actions, silent)
            recorder.add_step(actions, reply_bytes)
            if silent or forfeits:
                for seat, reason in forfeits.items():
                    players[seat].fail(game.turn, "illegal", reason)
                if self._too_few_left():
                    return

    def _too_few_left(self) -> bool:
        return self._spec.on_fault == "last" and len(self._game.playing()) < 2

    def _standing(self) -> Result:
        fault_turns = {player.index: player.fault.turn for player in self._players if player.fault}
        return standing(self._game, fault_turns, self._spec.on_fault)
