"""Rebuilds a game of Pacman from what one seat is told, and draws the cells of the opponents that it cannot see."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from arena.games.dice import Dice
from arena.games.interface import IN_PROGRESS, TURN_LIMIT, Game, GameError, Json
from arena.games.pacman.agent import Agent
from arena.games.pacman.beliefs import Beliefs
from arena.games.pacman.maps import STOP, Layout, read_layout
from arena.games.pacman.options import CLASSIC
from arena.games.pacman.rules import DOTS_SPARED, FOOD, FORFEIT, SIGHT, Pacman, dots_to_win
from arena.games.pacman.sonar import SONAR_NOISE, SonarNoise
from arena.games.pacman.view_cache import ViewCache

PacmanT = TypeVar("PacmanT", bound=Pacman)

_OPPOSITES = {"North": "South", "South": "North", "East": "West", "West": "East"}
_TRIES = 12
"""This many cells are tried at random for an opponent, before all are searched."""


def rebuild(
    kind: type[PacmanT], setup: Json, observation: Json, seat: int, seed: int, memory: Any, played: int | None
) -> PacmanT:
    _check_seat_and_memory(setup, observation, seat, memory)
    layout, options = _read_setup(
        tuple(setup["layout"]), setup["preset"], setup["legacy_bugs"], setup["fog"], setup["max_turns"]
    )
    game = kind.__new__(kind)
    Game.__init__(game, seats=2, seed=seed, options=options, map_text=None)
    game._layout, game._views = layout, ViewCache(layout)
    game._classic, game._start_agent = options.preset == CLASSIC, setup["start_agent"]
    game._food = frozenset([x * layout.height + y for x, y in observation["food"]])
    game._capsules = frozenset([x * layout.height + y for x, y in observation["capsules"]])
    game._score = observation["score"]

    if options.max_turns is not None:
        played = options.max_turns - observation["moves_left"]
    # Failing that, this is the seat's earliest turn that fits.
    least = 2 * (memory.updates - 1) if memory else 0
    game.turn = least + (observation["agent"] - game._start_agent - least) % 4 if played is None else played
    game._mover = (game._start_agent + game.turn) % 4

    dice = Dice(seed)
    game._agents = [
        _read_agent(agent, layout)
        if agent["position"] is not None
        else _draw_agent(game, index, observation, memory, played, dice)
        for index, agent in enumerate(observation["agents"])
    ]
    game._reason = _reason(game, observation["agent"])
    if game._reason == FORFEIT:
        game._mover = observation["agent"]
    game._moves_played, game._noise = 0, SonarNoise(dice)
    if options.fog:
        game._noise.begin_with(seat, _sonar_errors(game, observation))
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
) -> tuple[Layout, Any]:
    given = {"preset": preset, "legacy_bugs": legacy_bugs, "fog": fog, "max_turns": max_turns}
    return read_layout("\n".join(rows)), Pacman.resolve_options(given, 2)


def _read_agent(told: Json, layout: Layout) -> Agent:
    x, y = told["position"]
    if (cell := x * layout.height + y) not in layout.exits:
        raise GameError(f"an agent is at {x, y}, which is not floor. Pass the setup of the same match.")
    return Agent(cell, told["direction"], told["pacman"], told["scared"], told["carrying"], told["returned"])


def _draw_agent(
    game: Pacman, index: int, observation: Json, memory: Beliefs | None, played: int | None, dice: Dice
) -> Agent:
    layout, told = game._layout, observation["agents"][index]
    if memory:
        x, y = _weighted_choice(memory.of(index), dice)
        cell = x * layout.height + y
    else:
        cells, walks = _cells_by_walk(layout, index, told["pacman"])
        # Early in a game, the agent cannot have come far from its start.
        moves = None if played is None else (played + 3 - (index - game._start_agent) % 4) // 4
        count = len(cells) if moves is None else bisect_right(walks, moves)
        cell = _choose_cell(cells, count, _cell_test(game, index, observation), dice)
    direction = STOP
    if cell != layout.starts[index]:
        legal = layout.legal[cell]  # `Stop` is the last of these.
        direction = _OPPOSITES.get(legal[dice.below(len(legal) - 1)], STOP)
    return Agent(cell, direction, told["pacman"], told["scared"], told["carrying"], told["returned"])


def _weighted_choice(belief: Mapping[tuple[int, int], float], dice: Dice) -> tuple[int, int]:
    rest = dice.fraction()
    for cell, chance in belief.items():
        if (rest := rest - chance) < 0:
            return cell
    return next(iter(belief))  # Rounding can leave the sum of the chances just under 1.


@lru_cache(maxsize=16)
def _cells_by_walk(layout: Layout, index: int, pacman: bool) -> tuple[list[int], list[int]]:
    """The cells where this agent has this role, from the nearest to its start outwards, and their distances."""
    queue = [layout.starts[index]]
    walks = {queue[0]: 0}
    for cell in queue:
        for there in layout.exits[cell].values():
            if there not in walks:
                walks[there] = walks[cell] + 1
                queue.append(there)
    cells = [cell for cell in queue if ((cell >= layout.first_blue) != index % 2) == pacman]
    return cells, [walks[cell] for cell in cells]


def _cell_test(game: Pacman, index: int, observation: Json) -> Callable[[int], bool]:
    """A test of whether this unseen opponent can be on a cell of the half that its role says."""
    agents, observer, layout = observation["agents"], observation["agent"], game._layout
    (own_x, own_y), (mate_x, mate_y) = agents[observer]["position"], agents[observer ^ 2]["position"]
    reading, pacman = observation["sonar"][index], agents[index]["pacman"]

    def fits(cell: int) -> bool:
        x, y = divmod(cell, layout.height)
        distance = abs(x - own_x) + abs(y - own_y)
        if abs(distance - reading) > SONAR_NOISE or distance <= SIGHT:
            return False
        # A Pacman has eaten what lay on its cell, except where the defects at the border stop it.
        if pacman and (cell in game._food or cell in game._capsules) and not _on_border(layout, cell):
            return False
        return bool(abs(x - mate_x) + abs(y - mate_y) > SIGHT)

    return fits


def _choose_cell(cells: list[int], count: int, fits: Callable[[int], bool], dice: Dice) -> int:
    """Choose evenly among those of the first `count` cells that fit."""
    for _ in range(min(count, _TRIES)):
        if fits(cell := cells[dice.below(count)]):
            return cell
    if fitting := list(filter(fits, cells[:count])):
        return dice.choice(fitting)
    raise GameError("no cell fits an unseen opponent's sonar. Pass the setup and turn of the same match.")


def _on_border(layout: Layout, cell: int) -> bool:
    return -layout.height <= cell - layout.first_blue < layout.height


def _sonar_errors(game: Pacman, observation: Json) -> list[int]:
    height, errors = game._layout.height, []
    own_x, own_y = observation["agents"][observation["agent"]]["position"]
    for agent, reading in zip(game._agents, observation["sonar"], strict=True):
        errors.append(error := reading - abs(agent.cell // height - own_x) - abs(agent.cell % height - own_y))
        if abs(error) > SONAR_NOISE:
            raise GameError(f"a sonar reading is off by {error}. Pass the observation as the bot got it.")
    return errors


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
    red = frozenset(dot for dot in layout.food if dot < layout.first_blue)
    return [
        (dots, frozenset(dot for dot in dots if _on_border(layout, dot))) for dots in (red, layout.food - red)
    ]
