"""The rules of Ants: colonies gather food, fight in the fog and raze each other's hills.

`Ants._step` plays one turn. Its phases are in `board.py`, and the rules for an early end are in `cutoffs.py`.
"""

from collections.abc import Collection, Iterable, Mapping
from copy import copy
from math import isqrt
from random import Random
from typing import Any, ClassVar, Self

from arena.games.actions import pick
from arena.games.ants.board import Board
from arena.games.ants.cutoffs import ENDINGS, LONE_SURVIVOR, Dominance, cutoff_reason
from arena.games.ants.drawing import COLOURS, draw_frame
from arena.games.ants.food import FoodSupply
from arena.games.ants.generator import generate_map
from arena.games.ants.maps import SEAT_COUNTS, Map, read_map
from arena.games.ants.observations import Scene, View
from arena.games.ants.options import AntsOptions
from arena.games.ants.orders import describe_orders, read_orders
from arena.games.ants.torus import MOVES
from arena.games.dice import Dice
from arena.games.facts import share, size_facts
from arena.games.interface import IN_PROGRESS, TURN_LIMIT, Game, GameError, Json, Result, TimeLimits, ranks_by
from arena.games.map_text import without_trailing_space

__all__ = ["MOVES", "Ants"]

SURVIVED, ELIMINATED, DROPPED, INVALID = _STATUSES = "survived", "eliminated", "dropped", "invalid"
SETUP_OPTIONS = (
    *("max_turns", "viewradius2", "attackradius2", "spawnradius2"),
    *("cutoff_percent", "cutoff_turn", "strict", "food"),
)
"""The options that the seats are told. As in the contest, the food's rates are secret."""
_MAP_DICE, _FOOD_DICE, _SPAWN_DICE = range(3)


class Ants(Game[AntsOptions]):
    summary = "Colonies gather food, fight in the fog and raze hills (Google AI Challenge 2011)"
    rules_version = 1
    seat_counts = SEAT_COUNTS
    time_limits = TimeLimits(turn_ms=500, bank_ms=2000, start_ms=10_000)
    options_type = AntsOptions
    spaces = "arena.games.ants.spaces:AntsSpaces"
    colours = COLOURS
    endings: ClassVar[Mapping[str, str]] = ENDINGS
    presets: ClassVar[Mapping[str, Mapping[str, Json]]] = {
        "quick": {"max_turns": 300},
        "contest": {"max_turns": 1000, "min_area": 900, "max_area": 2400},
    }

    def __init__(self, *, seats: int, seed: int, options: AntsOptions, map_text: str | None) -> None:
        super().__init__(seats=seats, seed=seed, options=options, map_text=map_text)
        game_map = generate_map(seats, options, seed, _MAP_DICE) if map_text is None else read_map(map_text)
        _check_size(game_map, options.attackradius2)
        self._board = board = Board(game_map, options)
        self._supply = None
        if options.food == "symmetric":
            self._supply = FoodSupply(game_map, options, Dice(seed, _FOOD_DICE))
            self._supply.start(board.food, board.ants)
        self._living = [seat for seat in range(seats) if board.armies[seat]]
        self._statuses = [SURVIVED] * seats
        self._player_turns = [0] * seats
        self._rejected: dict[int, tuple[int, int]] = {}
        """Maps a seat to its numbers of ignored and of invalid orders in the last step."""
        self._dominance = Dominance()
        self._reason = IN_PROGRESS
        self._views = [View((seat,)) for seat in range(seats)]
        self._end_if_over()
        self._update_views(range(seats))
        self._add_end_to_views(seat for seat in range(seats) if seat not in self.to_move())

    @classmethod
    def _rebuild(
        cls, setup: Json, observation: Json, *, seat: int, seed: int, memory: Any, played: int | None
    ) -> Self:
        from arena.games.ants import rebuilding  # That module imports this one.

        return rebuilding.rebuild(cls, setup, observation, seat, seed, memory, played)

    @classmethod
    def tidy_map(cls, map_text: str) -> str:
        return without_trailing_space(map_text)

    @classmethod
    def seats_on_map(cls, map_text: str) -> int:
        return read_map(map_text).seats

    def setup(self, seat: int) -> Json:
        torus, options = self._board.map.torus, self.options
        return {
            "rows": torus.rows,
            "cols": torus.cols,
            "seats": self.seats,
            **{name: getattr(options, name) for name in SETUP_OPTIONS},
        }

    def to_move(self) -> list[int]:
        return self._living[:] if self._reason == IN_PROGRESS else []

    def observe(self, seat: int) -> Json:
        return self._views[seat].observation.copy()

    def _step(self, actions: Mapping[int, Json], dropped: Collection[int]) -> dict[int, str]:
        for seat in self._living:
            self._player_turns[seat] = self.turn
        self._rejected = {}
        unanswered = [seat for seat in self._living if seat in dropped]
        self._remove_seats(unanswered, DROPPED)
        # As in the contest, nobody's orders are read if the drops have already decided the game.
        moves, forfeits = ({}, {}) if unanswered and self._cutoff() else self._read_orders(actions)
        self._remove_seats(list(forfeits), INVALID)
        self._play_phases(moves)

        if eliminated := [seat for seat in self._living if not self._board.armies[seat]]:
            self._update_views(eliminated)
            # As in the contest, they leave one at a time, so each is told that the later ones have survived.
            for seat in eliminated:
                self._living.remove(seat)
                self._statuses[seat] = ELIMINATED
                self._add_end_to_views([seat])
        over = self._end_if_over()
        self._update_views(self._living)
        if over:
            self._add_end_to_views(self._living)
        return forfeits

    def _read_orders(self, actions: Mapping[int, Json]) -> tuple[dict[int, int], dict[int, str]]:
        moves: dict[int, int] = {}
        forfeits = {}
        for seat in self._living:
            orders = read_orders(actions.get(seat), seat, self._board)
            moves |= orders.moves
            if orders.ignored or orders.invalid:
                self._rejected[seat] = orders.ignored, orders.invalid
            if orders.invalid and self.options.strict:
                forfeits[seat] = orders.complaint
        return moves, forfeits

    def _play_phases(self, moves: Mapping[int, int]) -> None:
        board = self._board
        board.move(moves)
        board.battle()
        besieged = {board.hills[square] for square, _ in board.dead if square in board.hills}
        if board.raze(self.turn):
            self._dominance = self._dominance._replace(turns=0)
        if any(board.hives):
            board.spawn(self.turn, Dice(self.seed, _SPAWN_DICE, self.turn))
        board.gather()
        if self._supply:
            self._supply.replenish(board.food, board.ants)
        self._dominance = self._dominance.after_turn(board, self.options.cutoff_percent, besieged)

    def _drop(self, seats: list[int]) -> None:
        self._remove_seats(seats, DROPPED)
        if not self._end_if_over():
            return
        # The survivors' views are replaced, since the bonus may have razed hills in them.
        scene = Scene(self._board, self.options.viewradius2)
        for seat in self._living:
            shown = self._views[seat]
            view = scene.view_after(shown if self.turn else View((seat,)))
            view.observation["new_water"] = shown.observation["new_water"]
            self._views[seat] = view
        self._add_end_to_views(self._living)

    def _remove_seats(self, seats: list[int], status: str) -> None:
        """Take these seats out of play. Their ants stay on the board, and they get no further view of it."""
        for seat in seats:
            self._living.remove(seat)
            self._statuses[seat] = status
            self._board.charge(seat)
        self._add_end_to_views(seats)

    def _cutoff(self) -> str | None:
        return cutoff_reason(self._board, self._living, self._dominance, self.options.cutoff_turn)

    def _end_if_over(self) -> bool:
        self._reason = self._cutoff() or (TURN_LIMIT if self.turn == self.options.max_turns else IN_PROGRESS)
        if self._reason == LONE_SURVIVOR:
            self._board.award_bonus(self._living[0])
        return self._reason != IN_PROGRESS

    def _update_views(self, seats: Iterable[int]) -> None:
        scene = Scene(self._board, self.options.viewradius2)
        for seat in seats:
            self._views[seat] = scene.view_after(self._views[seat])

    def _add_end_to_views(self, seats: Iterable[int]) -> None:
        for seat in seats:
            view = self._views[seat]
            self._views[seat] = view.with_end(self._board.scores, self._statuses, self._player_turns)

    def result(self) -> Result:
        scores = self._board.scores
        return Result(ranks_by(scores), scores[:], self._reason)

    def clone(self) -> Self:
        twin = copy(self)
        twin._board = self._board.clone()
        twin._supply = self._supply.clone() if self._supply else None
        twin._living, twin._statuses = self._living[:], self._statuses[:]
        twin._player_turns, twin._views = self._player_turns[:], self._views[:]
        return twin

    def sample_action(self, seat: int, rng: Random) -> Json:
        """Each ant steps in a random direction, or stays if that is blocked."""
        board = self._board
        torus, directions = board.map.torus, tuple(MOVES)
        orders = []
        for square in torus.squares(board.armies[seat]):
            direction = pick(rng, directions)
            target = torus.steps[direction][square]
            if target not in board.map.water and target not in board.food:
                orders.append([*divmod(square, torus.cols), direction])
        return orders

    def frame(self) -> Json:
        board = self._board
        cols = board.map.torus.cols
        rejected = [self._rejected.get(seat, (0, 0)) for seat in range(self.seats)]

        def placed(things: Iterable[tuple[int, int]]) -> list[list[int]]:
            return [[square // cols, square % cols, owner] for square, owner in things]

        return {
            "turn": self.turn,
            **self.setup(0),
            "terrain": list(board.map.terrain),
            "hills": placed(board.hills.items()),
            "razed": placed(hill for hill in board.map.hills.items() if hill[0] not in board.hills),
            "ants": placed(sorted(board.ants.items())),
            "steps": board.last_steps(),
            "dead": placed(board.dead),
            "food": [[square // cols, square % cols] for square in sorted(board.food)],
            "hives": board.hives[:],
            "scores": board.scores[:],
            "alive": [seat in self._living for seat in range(self.seats)],
            "status": self._statuses[:],
            "player_turns": self._player_turns[:],
            "cutoff": list(self._dominance),
            "rejected": [{"ignored": ignored, "invalid": invalid} for ignored, invalid in rejected],
            "owners": [list(view.owners) for view in self._views],
        }

    def sight(self, seat: int) -> Json:
        just_eliminated = self._statuses[seat] == ELIMINATED and self._player_turns[seat] == self.turn
        return self._views[seat].sight(self._board, current=seat in self._living or just_eliminated)

    def describe(self, action: Json) -> str:
        return describe_orders(action)

    def draw(self) -> str:
        return draw_frame(self.frame())

    def integer_state(self) -> Json:
        board, supply = self._board, self._supply
        torus, holder = board.map.torus, self._dominance.holder
        return [
            [self.turn, torus.rows, torus.cols],
            list(board.map.water_bits.to_bytes(torus.size // 8 + 1, "little")),
            [[square, owner, board.last_occupied[square]] for square, owner in board.hills.items()],
            [list(ant) for ant in sorted(board.ants.items())],
            sorted(board.food),
            [board.hives[:], board.scores[:], [_STATUSES.index(status) for status in self._statuses]],
            [-1 if holder is None else self.seats if holder == "food" else holder, self._dominance.turns],
            [supply.budget, *map(list, sorted(supply.pending.items()))] if supply else [],
        ]

    def facts(self) -> dict[str, bool | int | float | str]:
        game_map, torus = self._board.map, self._board.map.torus
        return {
            **size_facts(torus.cols, torus.rows, self.seats),
            "water_share": share(len(game_map.water), torus.size),
            "hills": len(game_map.hills),
        }

    def has_chance(self) -> bool:
        """Without new food, the only random choice is the hill on which a seat with several hills spawns."""
        owners = self._board.map.hills.values()
        return self._supply is not None or len(set(owners)) < len(owners)


def _check_size(game_map: Map, attackradius2: int) -> None:
    torus, span = game_map.torus, 2 * isqrt(attackradius2)
    if min(torus.rows, torus.cols) <= span:
        raise GameError(
            f"a map of {torus.rows} by {torus.cols} is too small for an attackradius2 of {attackradius2}: "
            f"an ant would reach an enemy both ways round. Use sides over {span}, or a smaller radius."
        )
