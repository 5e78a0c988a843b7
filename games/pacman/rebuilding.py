"""Rebuilds a game of Pacman from what one seat is told. `guessing.py` says where unseen opponents may be.

The seed draws each unseen opponent's cell from the beliefs, and the noise to come; its facing is a guess. Without
`memory`, all cells that fit its role, the sonar, the dots and the time since the start are equally likely. An ending
that the position does not show leaves the game in progress: some forfeits, and `food` in `classic` once a dot on the
border has been eaten.
"""

from functools import lru_cache
from typing import Any, TypeVar

from msgspec import msgpack

from arena.games.dice import Dice
from arena.games.interface import IN_PROGRESS, TURN_LIMIT, Game, GameError, Json
from arena.games.pacman.agent import Agent
from arena.games.pacman.beliefs import Beliefs
from arena.games.pacman.guessing import Regions, nth_cell, weighted_choice
from arena.games.pacman.maps import STOP, Layout, read_layout
from arena.games.pacman.options import CLASSIC
from arena.games.pacman.rules import DOTS_SPARED, FOOD, FORFEIT, Pacman, dots_to_win
from arena.games.pacman.sonar import SONAR_NOISE, SonarNoise
from arena.games.pacman.view_cache import ViewCache

PacmanT = TypeVar("PacmanT", bound=Pacman)

_OPPOSITES = {"North": "South", "South": "North", "East": "West", "West": "East", STOP: STOP}
_SAME_MATCH = "Pass the setup, the observation and the turn of one match, as the bot got them."
_encode = msgpack.Encoder().encode


def rebuild(
    kind: type[PacmanT], setup: Json, observation: Json, seat: int, seed: int, memory: Any, played: int | None
) -> PacmanT:
    _check_seat_and_memory(setup, observation, seat, memory)
    layout, regions, options = _read_setup(
        tuple(setup["layout"]), setup["preset"], setup["legacy_bugs"], setup["fog"], setup["max_turns"]
    )
    game = kind.__new__(kind)
    Game.__init__(game, seats=2, seed=seed, options=options, map_text=None)
    game._layout, game._views = layout, ViewCache(layout)
    game._classic, game._start_agent = options.preset == CLASSIC, setup["start_agent"]
    edible = _encode((observation["food"], observation["capsules"]))
    game._food, game._capsules, without_pacmen = _read_edible(edible, layout.height, regions)
    game._score, observer = observation["score"], observation["agent"]

    if options.max_turns is not None:
        played = options.max_turns - observation["moves_left"]
    # If nothing tells the turn, it is the seat's earliest one that fits.
    least = 2 * (memory.updates - 1) if memory else 0
    game.turn = least + (observer - game._start_agent - least) % 4 if played is None else played
    game._mover = (game._start_agent + game.turn) % 4

    dice = Dice(seed)
    game._agents, errors = _place_agents(game, observation, memory, played, regions, without_pacmen, dice)
    game._moves_played, game._noise = 0, SonarNoise(dice, (seat, errors))

    game._reason = _reason(game, observer)
    if game._reason == FORFEIT:
        game._mover = observer
    return game


def _check_seat_and_memory(setup: Json, observation: Json, seat: int, memory: Any) -> None:
    if setup["team"][0] != seat or observation["agent"] % 2 != seat:
        raise GameError(f"this setup or observation is not seat {seat}'s. Pass the seat that was sent both.")
    if memory is None:
        return
    if not isinstance(memory, Beliefs):
        raise GameError(f"Pacman's memory is a Beliefs, not a {type(memory).__name__}. Pass one, or None.")
    if memory.latest is not observation and memory.latest != observation:
        raise GameError(
            "these Beliefs are of another turn, seat or match. Call their update with this observation first."
        )


@lru_cache(maxsize=4)  # A bot rebuilds one match many times in each turn.
def _read_setup(
    rows: tuple[str, ...], preset: str, legacy_bugs: bool, fog: bool, max_turns: int | None
) -> tuple[Layout, Regions, Any]:
    given = {"preset": preset, "legacy_bugs": legacy_bugs, "fog": fog, "max_turns": max_turns}
    layout = read_layout("\n".join(rows))
    return layout, Regions(layout), Pacman.resolve_options(given, 2)


@lru_cache(maxsize=4)  # Most moves eat nothing, and packing the lists as a key is faster than reading them.
def _read_edible(packed: bytes, height: int, regions: Regions) -> tuple[frozenset[int], frozenset[int], int]:
    """The dots, the capsules, and the cells that they show to have no Pacman."""
    food, capsules = (frozenset([x * height + y for x, y in pairs]) for pairs in msgpack.decode(packed))
    return food, capsules, regions.without_pacmen(food | capsules)


def _place_agents(
    game: Pacman,
    observation: Json,
    memory: Beliefs | None,
    played: int | None,
    regions: Regions,
    without_pacmen: int,
    dice: Dice,
) -> tuple[list[Agent], list[int]]:
    """Return the four agents, and the errors that the sonar's readings then have."""
    layout, height, agents, errors = game._layout, game._layout.height, [], []
    own_x, own_y = observation["agents"][observation["agent"]]["position"]
    for index, told in enumerate(observation["agents"]):
        if told["position"]:
            (x, y), direction = told["position"], told["direction"]
        elif memory:
            (x, y), direction = weighted_choice(memory.of(index), dice.fraction()), None
        else:
            moves = None if played is None else (played + 3 - (index - game._start_agent) % 4) // 4
            if not (cells := regions.possible(index, observation, moves, without_pacmen)):
                raise GameError(f"no cell fits the sonar's reading of agent {index}. {_SAME_MATCH}")
            (x, y), direction = divmod(nth_cell(cells, dice.below(cells.bit_count())), height), None
        cell, error = x * height + y, observation["sonar"][index] - abs(x - own_x) - abs(y - own_y)
        if cell not in layout.legal or not -SONAR_NOISE <= error <= SONAR_NOISE:
            raise GameError(f"agent {index} at {x, y} does not fit the maze or the sonar. {_SAME_MATCH}")
        # An unseen agent faces away from a neighbour, as if it had come from there.
        direction = direction or (STOP if cell == layout.starts[index] else _OPPOSITES[layout.legal[cell][0]])
        agents.append(
            Agent(cell, direction, told["pacman"], told["scared"], told["carrying"], told["returned"])
        )
        errors.append(error)
    return agents, errors


def _reason(game: Pacman, observer: int) -> str:
    """Tell from the position whether the game is over. Where that is in doubt, it goes on."""
    layout, (red, blue, red_mate, blue_mate) = game._layout, game._agents
    red_points, blue_points = red.returned + red_mate.returned, blue.returned + blue_mate.returned
    in_order = (observer - game._mover) % 4 < 2
    # A forfeit takes a turn without a move, and replaces the score with 1 or -1.
    if game._classic:
        earned = (len(layout.food) - len(game._food) - game._score) % 2 == 0
    else:
        earned = game._score == red_points - blue_points
    if abs(game._score) == 1 and not (in_order and earned):
        return FORFEIT
    if not in_order:
        raise GameError(f"agent {observer} is not the next to move in turn {game.turn + 1}. Check the turn.")
    if (
        _half_is_cleared(game)
        if game._classic
        else max(red_points, blue_points) >= max(1, dots_to_win(layout))
    ):
        return FOOD
    return TURN_LIMIT if game.turn == game.options.max_turns else IN_PROGRESS


def _half_is_cleared(game: Pacman) -> bool:
    """Whether attackers have left a half with its last dots, in `classic`."""
    for dots, border_dots in _dots_by_half(game._layout):
        # A dot on the border may have been eaten by its own team, which does not end the game.
        if len(dots) > len(left := dots & game._food) == DOTS_SPARED and border_dots <= left:
            return True
    return False


@lru_cache(maxsize=4)
def _dots_by_half(layout: Layout) -> list[tuple[frozenset[int], frozenset[int]]]:
    """Each half's dots at the start, and those of them that lie on the border."""
    border = range(layout.first_blue - layout.height, layout.first_blue + layout.height)
    red = frozenset(dot for dot in layout.food if dot < layout.first_blue)
    return [(dots, frozenset(dot for dot in dots if dot in border)) for dots in (red, layout.food - red)]
