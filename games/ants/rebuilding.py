"""Rebuilds a game of Ants from what one seat is told and remembers. `guessing.py` draws the rest of the board.

The seat's owner number `n` becomes the seat `(seat + n) % seats`, since it is never told the true ones.

The seed draws what is unknown: scattered lakes, food, and living colonies as large as the seat's, on a map that is
not symmetric. Hives and scores follow from what the `World` saw. The cutoff's count starts at 0 unless the view covers
the map, and the reason for an early end may be a guess. Without `memory`, water seen earlier is lost (in sight it is
land), hives are empty, scores are level, and the game is at its start unless `turn` is given.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, TypeVar

from arena.games.ants.board import Board
from arena.games.ants.cutoffs import FOOD_NOT_GATHERED, RANK_STABILIZED, Dominance
from arena.games.ants.food import FoodSet, FoodSets, FoodSupply
from arena.games.ants.guessing import Guess
from arena.games.ants.ledger import Ledger
from arena.games.ants.maps import Map
from arena.games.ants.observations import View
from arena.games.ants.rules import ELIMINATED, SETUP_OPTIONS, SURVIVED, Ants
from arena.games.ants.torus import Torus, torus_of
from arena.games.ants.world import World
from arena.games.dice import Dice
from arena.games.interface import IN_PROGRESS, MAX_MAP_SIDE, TURN_LIMIT, Game, GameError, Json

AntsT = TypeVar("AntsT", bound=Ants)

_DIGITS = bytes.maketrans(b"\0\1", b"01")
_OWNED = ("hills", "ants", "dead")


def rebuild(
    kind: type[AntsT], setup: Json, observation: Json, seat: int, seed: int, memory: Any, played: int | None
) -> AntsT:
    seats = kind.resolve_seats(setup["seats"], None)
    options: Any = kind.resolve_options({name: setup[name] for name in SETUP_OPTIONS}, seats)
    torus = _read_torus(setup, observation)
    end = observation.get("end")
    if memory is not None:
        _check_memory(memory, setup, observation)
    played = _turns_played(memory, end, played, options.max_turns)
    game = kind.__new__(kind)
    Game.__init__(game, seats=seats, seed=seed, options=options, map_text=None)
    game.turn = played or 0

    seat_of = [(seat + owner) % seats for owner in range(seats)]
    statuses = _by_seat(end["status"], seat_of, [SURVIVED] * seats) if end else [SURVIVED] * seats
    ledger = memory.ledger if memory else Ledger(setup)
    dice = Dice(seed)
    guess = _known(torus, options, dice, observation, memory, seat_of)
    met = 1 + max(map(seat_of.index, [seat_of[0], *guess.hills.values()]))
    hills_each = _guess_colonies(guess, ledger, seat_of, statuses, played, bool(memory))
    game._board = board = _board(guess, ledger, seat_of, hills_each, game.turn)
    board.dead = [(row * torus.cols + col, seat_of[owner]) for row, col, owner in observation["dead"]]
    game._supply = None
    if options.food == "symmetric":
        game._supply = FoodSupply(board.map, options, dice, _single_squares(torus, sorted(board.map.hills)))
        guess.add_food(game._supply.rates.start)

    game._statuses = [
        ELIMINATED if status == SURVIVED and not army else status
        for status, army in zip(statuses, board.armies, strict=True)
    ]
    game._living = [each for each in range(seats) if game._statuses[each] == SURVIVED]
    game._player_turns, game._rejected = [game.turn] * seats, {}
    holder, turns = ledger.dominance
    game._dominance = Dominance(seat_of[holder] if isinstance(holder, int) else holder, turns)
    _show(game, observation, seat_of, met, torus.everywhere ^ guess.unexplored)
    if end:
        _read_end(game, end, seat_of, statuses)
    else:
        if game._cutoff() == RANK_STABILIZED:  # The game goes on, so the guessed scores must be wrong.
            board.scores = [board.scores[seat_of[0]]] * seats
        game._reason = IN_PROGRESS
    return game


def _read_torus(setup: Json, observation: Json) -> Torus:
    rows, cols = setup["rows"], setup["cols"]
    if not (0 < rows <= MAX_MAP_SIDE and 0 < cols <= MAX_MAP_SIDE):
        raise GameError(f"a map cannot be {rows} by {cols}. Pass the setup as the bot got it.")
    things = [thing for key in ("new_water", "food", *_OWNED) for thing in observation[key]]
    if not all(0 <= thing[0] < rows and 0 <= thing[1] < cols for thing in things):
        raise GameError(
            f"the observation does not fit {rows} by {cols} squares. Pass the setup of its match."
        )
    return torus_of(rows, cols)


def _check_memory(memory: Any, setup: Json, observation: Json) -> None:
    if not isinstance(memory, World):
        raise GameError(f"Ants' memory is a World, not a {type(memory).__name__}. Pass one, or None.")
    if (memory.rows, memory.cols, memory.viewradius2) != (setup["rows"], setup["cols"], setup["viewradius2"]):
        raise GameError("this World is of another match. Make it from this setup.")
    ants, hills = (
        {memory.square(row, col): owner for row, col, owner in observation[key]} for key in ("ants", "hills")
    )
    if not (
        memory.turn
        and ants == dict.fromkeys(memory.ants, 0) | memory.enemies
        and hills.keys() <= memory.hills.union(memory.enemy_hills)
        and all(memory.square(*place) in memory.water for place in observation["new_water"])
        and all(memory.square(*place) in memory.food for place in observation["food"])
    ):
        raise GameError(
            "this World is of another turn, seat or match. Call its update with this observation first."
        )


def _turns_played(memory: World | None, end: Json, played: int | None, max_turns: int | None) -> int | None:
    if end:  # The others may have played on since.
        played = max(end["player_turns"][0], played or 0)
    elif memory:
        if played not in (None, memory.turn - 1):
            raise GameError(
                f"this World has had {memory.turn} updates. Give it every turn's observation, once."
            )
        played = memory.turn - 1
    if played is not None and max_turns is not None and played >= max_turns + bool(end):
        raise GameError(
            f"this match has only {max_turns} turns, not {played + 1}. Check the turn or the World."
        )
    return played


def _known(
    torus: Torus, options: Any, dice: Dice, observation: Json, memory: World | None, seat_of: Sequence[int]
) -> Guess:
    cols = torus.cols
    hills, ants = (
        {row * cols + col: seat_of[owner] for row, col, owner in observation[key]}
        for key in ("hills", "ants")
    )
    water, food = ({row * cols + col for row, col in observation[key]} for key in ("new_water", "food"))
    army = torus.bits([square for square, owner in ants.items() if owner == seat_of[0]])
    explored = sight = torus.spread(army, options.viewradius2)
    if memory:
        explored |= int(bytes(map(bool, reversed(memory.last_seen))).translate(_DIGITS), 2)
        water |= memory.water
        food |= memory.food
        hills |= dict.fromkeys(memory.hills, seat_of[0])
        hills |= {square: seat_of[owner] for square, owner in memory.enemy_hills.items()}
    fog, unexplored = torus.everywhere ^ sight, torus.everywhere ^ explored
    return Guess(torus, options, dice, fog, unexplored, torus.bits(water), hills, ants, food)


def _guess_colonies(
    guess: Guess,
    ledger: Ledger,
    seat_of: Sequence[int],
    statuses: Sequence[str],
    played: int | None,
    remembers: bool,
) -> int:
    """Give all colonies as many ants as the seat has, and equally many hills at the start. Return that number."""
    hills = Counter([*guess.hills.values(), *(seat_of[owner] for owner, _ in ledger.razed.values())])
    # A seat with memory saw all its hills at the start. Without memory, some may be out of sight.
    hills_each = (remembers and hills[seat_of[0]]) or max(hills.values(), default=1)
    armies = Counter(guess.ants.values())
    guess.add_water()
    for seat in seat_of:
        guess.add_hills(seat, hills_each - hills[seat])
    for seat in seat_of[1:]:
        # A game goes on only while two colonies have hills, so the map cannot have been even.
        if len(owners := set(guess.hills.values())) < 2 and seat not in owners:
            guess.add_hills(seat, 1)
    for seat in seat_of[1:]:
        if statuses[seat] != ELIMINATED:
            guess.add_ants(seat, max(armies[seat_of[0]], 1) - armies[seat], played)
    return hills_each


def _board(guess: Guess, ledger: Ledger, seat_of: Sequence[int], hills_each: int, turn: int) -> Board:
    torus, seats = guess.torus, len(seat_of)
    hills = guess.hills | {square: seat_of[owner] for square, (owner, _) in ledger.razed.items()}
    # On so full a bitboard, this is faster than `Torus.squares`.
    water = frozenset(compress(range(torus.size), f"{guess.water:b}"[::-1].encode().replace(b"0", b"\0")))
    board = Board(Map(torus, seats, water, dict(sorted(hills.items())), {}, frozenset()), guess.options)
    if guess.fog:  # Seat 0's hills set the first scores, but one of them may have fallen unseen.
        board.scores = [hills_each] * seats
    for square, (owner, raider) in ledger.razed.items():
        if raider is None:
            # The seat would have seen a raid of its own, so it was another colony's.
            raider = guess.dice.choice([other for other in range(1, seats) if other != owner] or [0])
        board.raze_hill(square, seat_of[raider])
    board.ants, board.armies, board.food = guess.ants, torus.bits_by_owner(guess.ants, seats), guess.food
    for square in board.hills:
        board.last_occupied[square] = turn if square in board.ants else ledger.last_occupied.get(square, 0)
    for owner, hive in ledger.hives.items():
        board.hives[seat_of[owner]] = hive
    return board


def _single_squares(torus: Torus, hills: Sequence[int]) -> FoodSets:
    """A guessed map has no symmetry, so its food is dealt square by square. As ever, none is dealt on a hill."""
    sets = list(_all_squares(torus))
    for square in reversed(hills):
        del sets[square]
    return FoodSets(tuple(sets), ())


@lru_cache(maxsize=4)
def _all_squares(torus: Torus) -> tuple[FoodSet, ...]:
    return tuple(zip(range(torus.size)))


def _show(game: Ants, observation: Json, seat_of: Sequence[int], met: int, explored: int) -> None:
    """Make all seats' views. The seat's own keeps its numbers for owners, and tells only the same water as new."""
    torus = game._board.map.torus
    met = max([met, *(owner + 1 for key in _OWNED for _, _, owner in observation[key])])
    new_water = torus.bits([row * torus.cols + col for row, col in observation["new_water"]])
    game._views = [View((seat,)) for seat in range(game.seats)]
    game._views[seat_of[0]] = View(tuple(seat_of[:met]), explored & ~new_water)
    game._update_views(range(game.seats))
    game._add_end_to_views(seat for seat in seat_of[1:] if seat not in game._living)


def _read_end(game: Ants, end: Json, seat_of: Sequence[int], statuses: Sequence[str]) -> None:
    """Take over what a seat's last observation tells. If the seat is out, the others may play on."""
    board, seat = game._board, seat_of[0]
    board.scores = _by_seat(end["scores"], seat_of, board.scores)
    board.charged = frozenset(each for each in seat_of if statuses[each] not in (SURVIVED, ELIMINATED))
    game._player_turns = _by_seat(end["player_turns"], seat_of, game._player_turns)
    view, listed = game._views[seat], len(seat_of) - end["status"].count(None)
    view = view._replace(owners=tuple(seat_of[: max(listed, len(view.owners))]), listed=listed)
    game._views[seat] = view.with_end(board.scores, statuses, game._player_turns)
    if statuses[seat] != SURVIVED:
        game._end_if_over()
    elif game.turn == game.options.max_turns and len(game._living) > 1:
        game._reason = TURN_LIMIT
    else:
        # The seat is not told the reason, and the guessed board may show none.
        stalled = game.turn >= game.options.cutoff_turn and len(set(board.scores)) == 1
        game._reason = game._cutoff() or (FOOD_NOT_GATHERED if stalled else RANK_STABILIZED)
    if not game.to_move():
        game._add_end_to_views(each for each in game._living if each != seat)


def _by_seat(by_owner: Sequence[Json], seat_of: Sequence[int], defaults: Sequence[Json]) -> list[Json]:
    told = {seat: value for seat, value in zip(seat_of, by_owner, strict=True) if value is not None}
    return [told.get(seat, default) for seat, default in enumerate(defaults)]
