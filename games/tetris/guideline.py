"""The rules of a turn in the `guideline` preset, which has hold, SRS rotation, and attacks that cancel each other."""

from collections.abc import Mapping
from random import Random

from arena.games.actions import pick, quote
from arena.games.interface import Json
from arena.games.tetris import srs
from arena.games.tetris.field import STRIDE, WIDTH, full_rows
from arena.games.tetris.options import TetrisOptions
from arena.games.tetris.pieces import garbage_hole
from arena.games.tetris.player import IllegalPlacementError, Player

MAX_ROWS_TAKEN = 8
"""The most pending rows that enter a field in one turn."""

_EXAMPLE = '{"piece": "T", "rot": 0, "x": 4, "y": 0, "spin": "none"}'


class Guideline:
    """The rules for one match. They hold no state of play, so clones share them."""

    def __init__(self, seats: int, seed: int, options: TetrisOptions) -> None:
        self._seed, self._preview = seed, options.preview
        self.costs: dict[str, int] = {}
        self.max_mana = 0

    def play(
        self, players: list[Player], actions: Mapping[int, Json], turn: int, rising: int
    ) -> tuple[dict[int, str], list[int]]:
        """Play the seats in `actions`. Return the forfeits, and the seats that top out."""
        forfeits, sent, topped_out = {}, {}, []
        for seat, action in actions.items():
            player = players[seat]
            try:
                piece, mask, spin = self._read(player, action)
            except IllegalPlacementError as error:
                forfeits[seat] = str(error)
                continue
            _use_piece(player, piece)
            player.blocks |= mask
            rows = rising
            full = full_rows(player.blocks)
            player.landed = turn, piece, mask, spin, full
            if full:
                attack = _clear(player, full, spin)
                cancelled = min(attack, player.pending)
                player.pending -= cancelled
                sent[seat] = attack - cancelled
            else:
                player.combo = sent[seat] = 0
                if player.pending:
                    taken = min(player.pending, MAX_ROWS_TAKEN)
                    player.pending -= taken
                    rows += taken
            if rows:
                player.take_garbage(rows, garbage_hole(self._seed, turn))
                player.lifted = turn, rows
            if player.blocks >> STRIDE * srs.HEIGHT or not srs.spawn(player.blocks, player.queue[0]):
                topped_out.append(seat)

        if total := sum(sent.values()):
            for seat, own in sent.items():
                players[seat].pending += total - own
        return forfeits, topped_out

    def _read(self, player: Player, action: Json) -> tuple[str, int, str]:
        """Return an action's piece, cells and spin, or raise `IllegalPlacementError`."""
        if not isinstance(action, dict):
            raise IllegalPlacementError(f"{quote(action)} is not a placement. Answer like {_EXAMPLE}.")
        get = action.get
        piece, rot, x, y, spin = get("piece"), get("rot"), get("x"), get("y"), get("spin")
        current, other = player.queue[0], player.hold or player.queue[1]
        if piece not in (current, other):
            by_hold = other if player.hold or self._preview else "the next one"
            raise IllegalPlacementError(
                f'"piece" must be {current}, or {by_hold} by way of hold, not {quote(piece)}.'
            )
        if type(rot) is not int or not 0 <= rot < 4:
            raise IllegalPlacementError(f'"rot" must be 0, 1, 2 or 3, not {quote(rot)}.')
        if type(x) is not int or type(y) is not int:
            raise IllegalPlacementError(f'"x" and "y" must be whole numbers, not {quote(x)} and {quote(y)}.')
        if spin not in srs.SPINS:
            raise IllegalPlacementError(f'"spin" must be "none", "mini" or "full", not {quote(spin)}.')
        mask = srs.piece_mask(piece, rot, x, y)
        if mask is None or not srs.is_reachable(player.blocks, piece, mask, spin):
            raise IllegalPlacementError(
                f"{piece} in rotation {rot} with its pivot at ({quote(x)}, {quote(y)}) "
                f"{_why_unreachable(player.blocks, piece, mask, spin)}."
            )
        return piece, mask, spin

    def sample_action(self, players: list[Player], seat: int, rng: Random) -> Json:
        """Pick a random resting place for the current piece, or sometimes for the one that hold would give."""
        player = players[seat]
        piece, other = player.queue[0], player.hold or player.queue[1 : 1 + self._preview][:1]
        if other and rng.random() < 0.25 and srs.spawn(player.blocks, other):
            piece = other
        places = sorted(srs.reachable(player.blocks, piece).items())
        if not places:  # The seat has topped out, and its action is ignored.
            x, y = srs.SPAWNS[0]
            return {"piece": piece, "rot": 0, "x": x, "y": y, "spin": "none"}
        (_, spin), (rot, x, y) = pick(rng, places)
        return {"piece": piece, "rot": rot, "x": x, "y": y, "spin": spin}


def _use_piece(player: Player, piece: str) -> None:
    used = 1
    if piece != player.queue[0]:
        used = 1 if player.hold else 2
        player.hold = player.queue[0]
    player.queue = player.queue[used:]


def _clear(player: Player, full: int, spin: str) -> int:
    """Remove the full rows, and return the attack before cancelling."""
    lines = full.bit_count() // WIDTH
    player.remove(full)
    attack = srs.attack(lines, spin, player.combo, player.back_to_back, not player.blocks)
    player.lines += lines
    player.attack += attack
    player.combo += 1
    player.back_to_back = srs.is_hard(lines, spin)
    return attack


def _why_unreachable(blocks: int, piece: str, mask: int | None, spin: str) -> str:
    """Explain why a piece cannot come to rest on these cells."""
    if mask is None:
        return "lies outside the field"
    if mask & blocks:
        return "overlaps a block"
    if not mask & (blocks << STRIDE | (1 << WIDTH) - 1):
        return "is not at rest: it can still step down"
    places = srs.reachable(blocks, piece)
    if spins := [f'"{other}"' for other in srs.SPINS if (mask, other) in places]:
        return f'is reached with spin {" or ".join(spins)}, not "{spin}"'
    return "cannot be reached by steps and turns from where the piece appears"
