"""A match of Tetris, in which every living seat places one piece a turn.

This file has the rules that both presets share. Their own are in `quest.py` and `guideline.py`.
"""

from collections.abc import Collection, Mapping
from copy import copy
from random import Random
from typing import ClassVar, Self

from arena.games.facts import size_facts
from arena.games.interface import IN_PROGRESS, TURN_LIMIT, Game, Json, Result, TimeLimits, ranks_by
from arena.games.tetris import rebuilding, srs
from arena.games.tetris.drawing import draw_frame
from arena.games.tetris.field import CELLS, PIECES, ROW, STRIDE, WIDTH
from arena.games.tetris.frames import describe_drop, describe_path, last_move
from arena.games.tetris.guideline import Guideline
from arena.games.tetris.keyboard import COLOURS, TetrisControls
from arena.games.tetris.options import TetrisOptions
from arena.games.tetris.pieces import deal_batch
from arena.games.tetris.player import Player
from arena.games.tetris.quest import Quest
from arena.games.tetris.rising import rising_rows
from arena.games.tetris.row_cache import RowCache

TOP_OUT = "top-out"
FORFEIT = "forfeit"
_VERSUS_TURNS = 1000
_SOLO_TURNS = 10_000
_SHAPES = {piece: [list(cell) for cell in rotations[0]] for piece, rotations in CELLS.items()}


class Tetris(Game[TetrisOptions]):
    summary = "Falling pieces, solo or versus: with mana and spells, or with SRS, hold and T-spins"
    rules_version = 1
    seat_counts = range(1, 9)
    time_limits = TimeLimits(turn_ms=1000, bank_ms=2000)
    options_type = TetrisOptions
    controls = TetrisControls
    spaces = "arena.games.tetris.spaces:TetrisSpaces"
    colours = COLOURS
    endings: ClassVar[Mapping[str, str]] = {TOP_OUT: "The blocks of {losers} reached the top.", FORFEIT: ""}
    pace = 5
    presets: ClassVar[Mapping[str, Mapping[str, Json]]] = {
        "quest": {},
        "guideline": {"height": srs.HEIGHT, "preview": 5, "randomizer": "seven_bag"},
    }

    def __init__(
        self,
        *,
        seats: int,
        seed: int,
        options: TetrisOptions,
        map_text: str | None,
        start: list[Player] | None = None,
    ) -> None:
        super().__init__(seats=seats, seed=seed, options=options, map_text=map_text)
        self._rules = (Guideline if options.preset == "guideline" else Quest)(seats, seed, options)
        if start is None:
            queue = deal_batch(seed, options.randomizer, 0)
            start = [Player(queue) for _ in range(seats)]
        self._players = start
        self._living = [seat for seat, player in enumerate(start) if not player.exit]
        self._min_living = min(seats, 2)
        """Play goes on while at least this many seats live."""
        self._last_exit = TOP_OUT
        self._observation: Json = None
        """All seats get the same observation, so it is built once a turn."""
        self._row_caches = [RowCache() for _ in range(seats)]

    @classmethod
    def _rebuild(
        cls, setup: Json, observation: Json, *, seat: int, seed: int, memory: object, played: int | None
    ) -> Self:
        options = rebuilding.read_options(setup)
        players, played = rebuilding.read_players(observation, options, seed, played)
        game = cls(seats=len(players), seed=seed, options=options, map_text=None, start=players)
        game.turn = played
        if not game.to_move() and all(player.exit != rebuilding.TOPPED_OUT for player in players):
            game._last_exit = FORFEIT
        return game

    @classmethod
    def preset_defaults(cls, preset: str, seats: int) -> Mapping[str, Json]:
        return {**cls.presets[preset], "max_turns": _VERSUS_TURNS if seats > 1 else _SOLO_TURNS}

    def setup(self, seat: int) -> Json:
        options = self.options
        return {
            "preset": options.preset,
            "width": WIDTH,
            "height": options.height,
            "preview": options.preview,
            "randomizer": options.randomizer,
            "max_turns": options.max_turns,
            "spells": dict(self._rules.costs),
            "max_mana": self._rules.max_mana,
        }

    def to_move(self) -> list[int]:
        if len(self._living) < self._min_living or self.turn == self.options.max_turns:
            return []
        return self._living[:]

    def observe(self, seat: int) -> Json:
        if self._observation is None:
            self._observation = {
                "players": [*map(self._show_player, self._players, self._row_caches)],
                "rising": rising_rows(self.turn + 1) if self.seats > 1 else 0,
            }
        return self._observation

    def _show_player(self, player: Player, row_cache: RowCache) -> Json:
        return {
            "alive": not player.exit,
            "field": row_cache.rows(player.blocks, player.mana_blocks),
            "piece": player.queue[0],
            "preview": [*player.queue[1 : self.options.preview + 1]],
            "hold": player.hold,
            "mana": player.mana,
            "lines": player.lines,
            "attack": player.attack,
            "pending": player.pending,
            "combo": player.combo,
            "back_to_back": player.back_to_back,
        }

    def _step(self, actions: Mapping[int, Json], dropped: Collection[int]) -> dict[int, str]:
        self._observation = None
        answers = {}
        for seat in self._living:
            if seat not in dropped:
                answers[seat] = actions.get(seat)
        rising = rising_rows(self.turn) if self.seats > 1 else 0
        forfeits, topped_out = self._rules.play(self._players, answers, self.turn, rising)
        # Within a turn, a top-out ranks above a forfeit, so the forfeits leave first.
        if forfeits or len(answers) < len(self._living):
            self._drop([seat for seat in self._living if seat in forfeits or seat not in answers])
        if topped_out:
            self._leave(topped_out, TOP_OUT)

        needed = self.options.preview + 3  # A first hold uses two pieces, and one must be left.
        for player in self._players:
            if len(player.queue) < needed:
                player.queue += deal_batch(self.seed, self.options.randomizer, player.batches)
                player.batches += 1
        return forfeits

    def _drop(self, seats: list[int]) -> None:
        self._leave(seats, FORFEIT)

    def _leave(self, seats: list[int], how: str) -> None:
        order = 1 + max(player.exit for player in self._players)
        for seat in seats:
            self._players[seat].exit = order
        self._living = [seat for seat in self._living if seat not in seats]
        self._last_exit = how
        self._observation = None

    def result(self) -> Result:
        merits = [
            (not player.exit, player.exit, player.attack, player.lines, -player.blocks.bit_count())
            for player in self._players
        ]
        return Result(ranks_by(merits), [player.lines for player in self._players], self._reason())

    def _reason(self) -> str:
        if self.to_move():
            return IN_PROGRESS
        return self._last_exit if len(self._living) < self._min_living else TURN_LIMIT

    def clone(self) -> Self:
        twin = copy(self)
        twin._players = [copy(player) for player in self._players]
        twin._living = self._living[:]
        return twin

    def sample_action(self, seat: int, rng: Random) -> Json:
        return self._rules.sample_action(self._players, seat, rng)

    def frame(self) -> Json:
        options = self.options
        return {
            "turn": self.turn,
            "preset": options.preset,
            "height": options.height,
            "skyline": srs.SPAWNS[-1][1] if options.preset == "guideline" else options.height,
            "max_mana": self._rules.max_mana,
            "shapes": _SHAPES,
            **self.observe(0),
            "moves": [last_move(player, self.turn) for player in self._players],
        }

    def describe(self, action: Json) -> str:
        if self.options.preset == "guideline":
            return describe_path(action) or super().describe(action)
        # With no hold, all living seats have the same piece.
        piece = self._players[min(self._living, default=0)].queue[0]
        return describe_drop(action, piece) or super().describe(action)

    def draw(self) -> str:
        return draw_frame(self.frame())

    def integer_state(self) -> Json:
        shown = self.options.preview + 1
        return [
            self.turn,
            *(
                [
                    _row_numbers(player.blocks),
                    _row_numbers(player.mana_blocks),
                    [PIECES.index(piece) for piece in player.queue[:shown]],
                    PIECES.index(player.hold) if player.hold else -1,
                    [player.mana, player.lines, player.attack, player.pending, player.combo],
                    [int(player.back_to_back), player.exit],
                ]
                for player in self._players
            ),
        ]

    def facts(self) -> dict[str, bool | int | float | str]:
        return size_facts(WIDTH, self.options.height, self.seats)

    def has_chance(self) -> bool:
        return True


def _row_numbers(field: int) -> list[int]:
    return [field >> start & ROW for start in range(0, field.bit_length(), STRIDE)]
