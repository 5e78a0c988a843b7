"""The rules of a turn in the `quest` preset, which has straight drops, mana, spells and no cancelling of garbage."""

from collections import Counter
from collections.abc import Mapping
from random import Random

from msgspec.structs import asdict

from arena.games.actions import pick, quote
from arena.games.dice import Dice
from arena.games.interface import Json
from arena.games.tetris import spells
from arena.games.tetris.field import FLOOR_MASKS, STRIDE, WIDTH, drop, full_rows
from arena.games.tetris.options import TetrisOptions
from arena.games.tetris.pieces import BOMB_DRAW, ERODE_DRAW, MANA_DRAW, QUAKE_DRAW, garbage_hole
from arena.games.tetris.player import IllegalPlacementError, Player

Cast = tuple[str, int, int]
"""A spell's name, the seat that casts it and the seat that it is aimed at."""

_CHANCE_SPELLS = (
    ("bomb", spells.bomb, BOMB_DRAW),
    ("erode", spells.erode, ERODE_DRAW),
    ("quake", spells.quake, QUAKE_DRAW),
)


class Quest:
    """The rules for one match. They hold no state of play, so clones share them."""

    def __init__(self, seats: int, seed: int, options: TetrisOptions) -> None:
        self._seed, self._height = seed, options.height
        self.costs: dict[str, int] = asdict(options.spells) if seats > 1 else {}
        self.max_mana = options.max_mana if seats > 1 else 0

    def play(
        self, players: list[Player], actions: Mapping[int, Json], turn: int, rising: int
    ) -> tuple[dict[int, str], list[int]]:
        """Play the seats in `actions`. Return the forfeits, and the seats that top out."""
        forfeits, attacks, casts = {}, {}, []
        for seat, action in actions.items():
            player = players[seat]
            mana = player.mana
            try:
                attacks[seat] = self._place(player, action, turn)
            except IllegalPlacementError as error:
                forfeits[seat] = str(error)
                continue
            if "cast" in action and (cast := self._read_cast(seat, action["cast"], mana)):
                casts.append(cast)

        if casts:
            casts = [cast for cast in casts if cast[2] in attacks]
            for spell, caster, target in casts:
                players[caster].mana -= self.costs[spell]
                players[caster].cast = turn, spell, target
            self._apply_spells(players, casts, turn)

        topped_out = []
        everyone = rising + sum(attacks.values())
        for seat, own in attacks.items():
            player = players[seat]
            # Mana is capped only after the spell is paid for, because the rules pay first and then collect.
            if player.mana > self.max_mana:
                player.mana = self.max_mana
            rows = everyone - own
            if casts:
                rows += sum(spell == "add_line" and target == seat for spell, _, target in casts)
            if rows:
                player.take_garbage(rows, garbage_hole(self._seed, turn))
                player.lifted = turn, rows
            if player.blocks.bit_length() > STRIDE * self._height:
                topped_out.append(seat)
        return forfeits, topped_out

    def _place(self, player: Player, action: Json, turn: int) -> int:
        """Drop the piece, clear the full rows, collect their mana and add new mana blocks. Return the attack."""
        if not isinstance(action, dict):
            raise IllegalPlacementError(
                f'{quote(action)} is not a placement. Answer like {{"rot": 0, "x": 3}}.'
            )
        piece, rot, x = player.queue[0], action.get("rot"), action.get("x")
        if type(rot) is not int or not 0 <= rot < 4:
            raise IllegalPlacementError(f'"rot" must be 0, 1, 2 or 3, not {quote(rot)}.')
        columns = len(FLOOR_MASKS[piece][rot])
        if type(x) is not int or not 0 <= x < columns:
            raise IllegalPlacementError(
                f'"x", the column of the leftmost cell, must be 0 to {columns - 1} '
                f"for {piece} in rotation {rot}, not {quote(x)}."
            )
        player.queue = player.queue[1:]
        mask = drop(player.blocks, piece, rot, x)
        player.blocks = blocks = player.blocks | mask
        full = full_rows(blocks)
        player.landed = turn, piece, mask, "none", full
        if not full:
            return 0
        lines = full.bit_count() // WIDTH
        player.lines += lines
        player.attack += lines - 1
        player.mana += (player.mana_blocks & full).bit_count()
        player.remove(full)
        if self.costs:
            _add_mana_blocks(player, lines, Dice(self._seed, MANA_DRAW, turn))
        return lines - 1

    def _read_cast(self, seat: int, cast: Json, mana: int) -> Cast | None:
        if isinstance(cast, dict):
            spell, target = cast.get("spell"), cast.get("target")
            if isinstance(spell, str) and type(target) is int and self.costs.get(spell, mana + 1) <= mana:
                return spell, seat, target
        return None

    def _apply_spells(self, players: list[Player], casts: list[Cast], turn: int) -> None:
        self._switch(players, casts)
        for seat in {target for _, _, target in casts}:
            player = players[seat]
            field = player.blocks, player.mana_blocks
            received = [spell for spell, _, target in casts if target == seat]
            for name, certain in spells.CERTAIN.items():
                for _ in range(received.count(name)):
                    field = certain(*field)
            for name, effect, purpose in _CHANCE_SPELLS:
                if name in received:
                    dice = Dice(self._seed, purpose, turn)
                    for _ in range(received.count(name)):
                        field = effect(*field, self._height, dice)
            player.blocks, player.mana_blocks = field
            player.remove(full_rows(player.blocks))

    def _switch(self, players: list[Player], casts: list[Cast]) -> None:
        pairs = {
            frozenset((caster, target))
            for spell, caster, target in casts
            if spell == "switch" and caster != target
        }
        pairs_of = Counter(seat for pair in pairs for seat in pair)
        for pair in pairs:
            if all(pairs_of[seat] == 1 for seat in pair):
                traders = [players[seat] for seat in pair]
                fields = [spells.after_switch(one.blocks, one.mana_blocks, self._height) for one in traders]
                for trader, field in zip(traders, reversed(fields), strict=True):
                    trader.blocks, trader.mana_blocks = field

    def sample_action(self, players: list[Player], seat: int, rng: Random) -> Json:
        """Pick a random placement, and half of the time a random spell that the seat can afford."""
        player = players[seat]
        rot = pick(rng, range(4))
        action: Json = {"rot": rot, "x": pick(rng, range(len(FLOOR_MASKS[player.queue[0]][rot])))}
        affordable = [spell for spell, cost in self.costs.items() if cost <= player.mana]
        if affordable and rng.random() < 0.5:
            action["cast"] = {"spell": pick(rng, affordable), "target": pick(rng, range(len(players)))}
        return action


def _add_mana_blocks(player: Player, count: int, dice: Dice) -> None:
    """Turn `count` random plain blocks into mana blocks."""
    for _ in range(count):
        plain = player.blocks ^ player.mana_blocks
        if not plain:
            return
        for _ in range(dice.below(plain.bit_count())):
            plain &= plain - 1
        player.mana_blocks |= plain & -plain
