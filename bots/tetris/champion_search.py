"""The champion's beam search through the preview and hold, and in a `quest` duel one piece beyond."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from arena.bots.tetris.champion_judge import REMEMBERED, TOP_OUT, Judge, outline, survival
from arena.games.tetris import (
    STRIDE,
    Placement,
    all_placements,
    drop_masks,
    height,
    hole_cells,
    read_rows,
)
from arena.games.tetris.field import PIECES, WIDTH, full_rows, remove_rows
from arena.games.tetris.srs import EVERYWHERE, attack, is_hard

ATTACK_ROW = 100
MANA = 45
BACK_TO_BACK = 70
BURNT_LINE = 60
"""The price of a line that sends nothing, while the stack is low enough to wait for a better clear."""
WASTED_T = 50
MOST_GARBAGE_A_TURN = 8
ENOUGH_SNUG_DROPS = 4
"""With fewer, all drops are judged. Where hold offers a second piece, one is enough."""
NODES_PER_PLY = 300


class Standing(NamedTuple):
    """All but the field that a sequence of placements leads to. Landings that clear nothing share one."""

    earned: int
    mana: int
    used: int
    """Pieces taken from the queue."""
    hold: str | None
    combo: int
    back_to_back: bool
    pending: int
    lift: int
    """Garbage rows taken on the way. Their holes are unknown, so they count only as height."""


Line = tuple[int, int, Standing, int]
"""A sequence of placements: its value, its field, its standing, and the number of its first placement."""
Choice = tuple[str, int, str | None]
"""A piece to play, with the `used` and `hold` that follow."""
Landings = tuple[list[int], list[tuple[int, str]]]
"""The masks that clear nothing, and the other masks with their spins."""

_value = itemgetter(0)


class Search:
    def __init__(self, judge: Judge, preset: str, *, versus: bool) -> None:
        self.judge, self.preset, self.versus = judge, preset, versus
        self.guideline = preset == "guideline"
        self.queue: list[str] = []
        self.judged = 0
        self.promising = lru_cache(REMEMBERED // 4)(self._promising)

    def best(self, me: Any, lift: int, nodes: int, has_time: Callable[[], bool]) -> Placement:
        """The start of the best line found by judging about `nodes` fields, and every first placement."""
        self.queue = [me["piece"], *me["preview"]]
        field, mana = read_rows(me["field"])
        root = Standing(0, mana, 0, me["hold"], me["combo"], me["back_to_back"], me["pending"], lift)
        firsts: list[Placement] = []
        beam: list[Line] = []
        for choice in self._choices(root):
            for option in all_placements(field, choice[0], self.preset, tucks=_has_overhang(field)):
                beam.append(self._play((0, field, root, len(firsts)), choice, option.mask, option.spin))
                firsts.append(option)
        self.judged = len(beam)

        # An empty hold takes one piece more from the queue. A small budget is better spent on width.
        steps = [self._deepen] * (len(self.queue) - 1 - (self.guideline and not root.hold))
        if self.versus and not self.guideline:
            steps.append(self._try_every_piece)
        del steps[1 + nodes // NODES_PER_PLY :]
        for done, step in enumerate(steps):
            if self.judged >= nodes or not has_time():
                break
            allowance = self.judged + (nodes - self.judged) // (len(steps) - done)
            beam = step(self._leaders(beam, allowance)) or beam
        return firsts[max(beam, key=_value)[3]]

    def _leaders(self, beam: list[Line], allowance: int) -> Iterator[Line]:
        """The best line to each position, best first, until `allowance` fields have been judged."""
        seen = set()
        for line in sorted(beam, key=_value, reverse=True):
            if (position := (line[1], line[2].hold)) not in seen:
                seen.add(position)
                yield line
                if self.judged >= allowance:
                    return

    def _deepen(self, lines: Iterator[Line]) -> list[Line]:
        children = []
        for line in lines:
            for choice in self._choices(line[2]):
                children += self._children(line, choice)
        return children

    def _try_every_piece(self, lines: Iterator[Line]) -> list[Line]:
        """The lines, valued by the sum of their best landings of the seven pieces that may follow the preview."""
        return [
            (sum(max(map(_value, self._children(line, (piece, 0, None)))) for piece in PIECES), *line[1:])
            for line in lines
        ]

    def _choices(self, standing: Standing) -> list[Choice]:
        used, hold = standing.used, standing.hold
        coming = self.queue[used : used + 2]
        if not coming:
            return []
        choices = [(coming[0], used + 1, hold)]
        if self.guideline and (other := hold or coming[-1]) != coming[0]:
            choices.append((other, used + (1 if hold else 2), coming[0]))
        return choices

    def _promising(self, field: int, piece: str) -> Landings:
        """The landings worth judging after the first: those that leave no gap, or clear, or roof a T-slot."""
        judge, rows = self.judge, height(field)
        left, _, inside, spare = outline(rows + 4)
        carrying, empty = (
            field + left,
            inside ^ field,
        )  # With a mask added, a full row carries into its spare bit.
        notches = field << STRIDE + 1 & field << STRIDE - 1 & empty << STRIDE if judge.spins else 0
        ledges = notches << 1 | notches >> 1  # Only a roof over one of these can make a T-slot.
        snug, roofs, gappy, clearing, snug_clears = [], [], [], [], 0
        for mask in drop_masks(field, piece):
            gaps = mask >> STRIDE & (empty ^ mask)
            if carrying + mask & spare:
                clearing.append((mask, "none"))
                snug_clears += not gaps
            elif not gaps:
                snug.append(mask)
            elif gaps & ledges and judge.t_slot(field | mask, gaps):
                roofs.append(mask)
            else:
                gappy.append(mask)
        if piece == "T" and notches and (slot := judge.t_slot(field, hole_cells(field))):
            clearing.append((slot, "full"))
        enough = len(snug) + snug_clears >= (1 if self.guideline else ENOUGH_SNUG_DROPS)
        return snug + roofs + ([] if enough and rows + 4 <= judge.ceiling else gappy), clearing

    def _children(self, line: Line, choice: Choice) -> list[Line]:
        _, field, standing, first = line
        quiet, others = self.promising(field, choice[0])
        self.judged += len(quiet) + len(others)
        children = [self._play(line, choice, mask, spin) for mask, spin in others] if others else []
        if not self.versus:
            return children + [self._play(line, choice, mask, "none") for mask in quiet]

        # Nearly all nodes are these, so the part of `_play` that they share is done once.
        judge, (earned, after) = self.judge, self._without_clear(standing, choice)
        shape, headroom = judge.shape, judge.headroom
        base, rise = earned + BACK_TO_BACK * after.back_to_back, after.lift + after.pending
        for mask in quiet:
            landed = field | mask
            rows = (landed.bit_length() + WIDTH) // STRIDE
            if rows + after.lift > judge.ceiling:
                children.append(self._play(line, choice, mask, "none"))
            else:
                children.append((base + shape(landed) + headroom(rows + rise), landed, after, first))
        return children

    def _without_clear(self, standing: Standing, choice: Choice) -> tuple[int, Standing]:
        earned, mana, _, _, _, back_to_back, pending, lift = standing
        piece, used, hold = choice
        taken = min(pending, MOST_GARBAGE_A_TURN)
        if self.judge.spins and piece == "T":
            earned -= WASTED_T
        return earned, Standing(
            _carried(earned), mana, used, hold, 0, back_to_back, pending - taken, lift + taken
        )

    def _play(self, line: Line, choice: Choice, mask: int, spin: str) -> Line:
        _, before, (earned, mana, _, _, combo, back_to_back, pending, lift), first = line
        judge, (piece, used, hold), field = self.judge, choice, before | mask
        if full := full_rows(field):
            lines = full.bit_count() // WIDTH
            field = remove_rows(field, full)
            if self.guideline:
                sent = attack(lines, spin, combo, back_to_back, not field and not lift)
                combo, back_to_back = combo + 1, is_hard(lines, spin)
                pending = max(0, pending - sent)
            else:
                sent = lines - 1
                earned += MANA * (mana & full).bit_count()
                mana = remove_rows(mana, full)
            if self.versus:
                earned += ATTACK_ROW * sent
                if sent < lines and height(field) + lift + pending < judge.comfortable:
                    earned -= BURNT_LINE * (lines - sent)
        else:
            taken = min(pending, MOST_GARBAGE_A_TURN)
            combo, pending, lift = 0, pending - taken, lift + taken
        if judge.spins and piece == "T" and not (full and spin == "full"):
            earned -= WASTED_T
        if height(field) + lift > judge.ceiling:
            earned -= TOP_OUT
        if self.versus:
            value = earned + judge.value(field, lift + pending) + BACK_TO_BACK * back_to_back
        else:
            landing, outlook = survival(before, mask)
            earned += landing
            value = earned + outlook
        return (
            value,
            field,
            Standing(_carried(earned), mana, used, hold, combo, back_to_back, pending, lift),
            first,
        )


def _carried(earned: int) -> int:
    """What is earned sooner is surer, and counts again at each ply: else a clear is put off for ever."""
    return earned + earned // 16


def _has_overhang(field: int) -> bool:
    """Whether a hole is open to the side, so that a path search may find more than the straight drops."""
    holes = hole_cells(field)
    return bool((holes << 1 | holes >> 1) & EVERYWHERE & ~(field | holes))
