"""Reads a position back from an observation, for `Tetris.from_observation`.

All seats are dealt one sequence of pieces. After n turns a living seat has used n of them, and one more if it
holds a piece. So the turn tells where each preview lies in the sequence, and where each bag begins.

A bag is completed from the pieces now shown. The order in which seats left is lost.
"""

from bisect import bisect_left
from itertools import chain

from arena.games.dice import Dice
from arena.games.interface import Json
from arena.games.tetris import srs
from arena.games.tetris.field import PIECES, WIDTH, height, read_rows
from arena.games.tetris.options import SpellCosts, TetrisOptions
from arena.games.tetris.pieces import UNSEEN_DRAW
from arena.games.tetris.player import Player
from arena.games.tetris.rising import risen_rows, rising_rows

FORFEITED, TOPPED_OUT = 1, 2
"""The values of `Player.exit`. The order of leaving is not told, so it is taken to be that within one turn."""
_BAG = len(PIECES)
_LONGEST_VERSUS = 10_000  # The rising floor ends every versus game long before this turn.


def read_options(setup: Json) -> TetrisOptions:
    return TetrisOptions(
        preset=setup["preset"],
        max_turns=setup["max_turns"],
        height=setup["height"],
        preview=setup["preview"],
        randomizer=setup["randomizer"],
        spells=SpellCosts(**setup["spells"]),
        max_mana=setup["max_mana"],
    )


def read_players(
    observation: Json, options: TetrisOptions, seed: int, played: int | None
) -> tuple[list[Player], int]:
    """The players, and the number of turns played, which is estimated if it is not given."""
    players = [_read_player(shown, options) for shown in observation["players"]]
    living = [player for player in players if not player.exit]
    shown = _shown_pieces(living)
    if played is None:
        played = _estimate_turn(players, shown, observation["rising"], options)
    sequence = shown + _unseen_pieces(shown, played, options.randomizer, seed)
    for player in living:
        player.queue = sequence[1:] if player.hold else sequence
    return players, played


def _read_player(shown: Json, options: TetrisOptions) -> Player:
    player = Player(
        shown["piece"] + "".join(shown["preview"]),
        0,
        *read_rows(shown["field"]),
        hold=shown["hold"],
        mana=shown["mana"],
        lines=shown["lines"],
        attack=shown["attack"],
        pending=shown["pending"],
        combo=shown["combo"],
        back_to_back=shown["back_to_back"],
    )
    if not shown["alive"]:
        blocked = options.preset == "guideline" and not srs.spawn(player.blocks, player.queue[0])
        player.exit = TOPPED_OUT if blocked or height(player.blocks) > options.height else FORFEITED
    return player


def _shown_pieces(living: list[Player]) -> str:
    """The sequence from this turn's piece on, as far as any seat sees it. A ? is a piece that all have used."""
    shown = "?"
    for player in living:
        shown = shown[0] + player.queue if player.hold else player.queue + shown[len(player.queue) :]
    return shown


def _unseen_pieces(shown: str, played: int, randomizer: str, seed: int) -> str:
    """At least three more pieces, which is what a step needs. With bags, they reach to the end of one."""
    dice = Dice(seed, UNSEEN_DRAW)
    if randomizer == "uniform":
        return dice.choice(PIECES) + dice.choice(PIECES) + dice.choice(PIECES)
    dealt = (played + len(shown)) % _BAG
    unseen = _from_bag(_BAG - dealt, shown[-dealt:] if dealt else "", dice)
    return unseen if len(unseen) >= 3 else unseen + _from_bag(_BAG, "", dice)


def _from_bag(count: int, gone: str, dice: Dice) -> str:
    left = [piece for piece in PIECES if piece not in gone]
    return "".join([left.pop(dice.below(len(left))) for _ in range(count)])


def _estimate_turn(players: list[Player], shown: str, rising: int, options: TetrisOptions) -> int:
    """Count the cells that entered a field. This is exact in solo play, but spells and cancelled attacks blur it."""
    player = min(players, key=lambda player: player.exit)
    cells = player.blocks.bit_count() + WIDTH * player.lines
    if len(players) == 1:
        return cells // 4
    attacks = sum(other.attack for other in players) - player.attack - player.pending
    turns = range(options.max_turns or _LONGEST_VERSUS)
    guess = bisect_left(turns, cells, key=lambda turn: 4 * turn + (WIDTH - 1) * (attacks + risen_rows(turn)))

    def fits(turn: int) -> bool:
        bags = {((turn + place) // _BAG, piece) for place, piece in enumerate(shown)}
        return rising_rows(turn + 1) == rising and (
            options.randomizer == "uniform" or len(bags) == len(shown)
        )

    return next(filter(fits, chain(turns[guess:], reversed(turns[:guess]))), guess)
