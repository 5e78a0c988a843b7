"""The champion's beam search through the preview and hold."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from arena.bots.tetris.champion_judge import TOP_OUT, Judge, survival
from arena.games.tetris import (
    STRIDE,
    Placement,
    all_placements,
    drop_masks,
    height,
    hole_cells,
    read_rows,
)
from arena.games.tetris.field import WIDTH, full_rows, remove_rows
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


class Line(NamedTuple):
    """A sequence of placements, and where it leads."""

    value: int
    earned: int
    first: Placement | None
    field: int
    mana: int
    used: int
    """Pieces taken from the queue."""
    hold: str | None
    combo: int
    back_to_back: bool
    pending: int
    lift: int
    """Garbage rows taken on the way. Their holes are unknown, so they count only as height."""


class Search:
    def __init__(self, judge: Judge, preset: str, *, versus: bool) -> None:
        self.judge, self.preset, self.versus = judge, preset, versus
        self.guideline = preset == "guideline"
        self.queue: list[str] = []
        self.judged = 0

    def best(self, me: Any, lift: int, nodes: int, has_time: Callable[[], bool]) -> Placement:
        """The start of the best line found by judging about `nodes` fields, and every first placement."""
        self.queue, self.judged = [me["piece"], *me["preview"]], 0
        field, mana = read_rows(me["field"])
        root = Line(
            0, 0, None, field, mana, 0, me["hold"], me["combo"], me["back_to_back"], me["pending"], lift
        )
        beam = [
            self._play(root, option, piece, option.mask, option.spin, used, hold)
            for piece, used, hold in self._choices(root)
            for option in all_placements(field, piece, self.preset, tucks=_has_overhang(field))
        ]
        # An empty hold takes one piece more from the queue. A small budget is better spent on width.
        plies = min(len(self.queue) - 1 - (self.guideline and not root.hold), 1 + nodes // 300)
        for plies_left in range(plies, 0, -1):
            if self.judged >= nodes or not has_time():
                break
            allowance = self.judged + (nodes - self.judged) // plies_left
            beam = self._deepen(beam, allowance) or beam
        first = max(beam, key=attrgetter("value")).first
        assert first is not None
        return first

    def _deepen(self, beam: list[Line], allowance: int) -> list[Line]:
        children: list[Line] = []
        seen = set()
        for line in sorted(beam, key=attrgetter("value"), reverse=True):
            if (line.field, line.hold) in seen:
                continue
            seen.add((line.field, line.hold))
            for piece, used, hold in self._choices(line):
                for mask, spin in self._promising(line.field, piece):
                    children.append(self._play(line, line.first, piece, mask, spin, used, hold))
            if self.judged >= allowance:
                break
        return children

    def _choices(self, line: Line) -> Iterator[tuple[str, int, str | None]]:
        """Each piece that can be played next, with the `used` and `hold` that follow."""
        coming = self.queue[line.used : line.used + 2]
        if not coming:
            return
        yield coming[0], line.used + 1, line.hold
        if self.guideline and (other := line.hold or coming[-1]) != coming[0]:
            yield other, line.used + (1 if line.hold else 2), coming[0]

    def _promising(self, field: int, piece: str) -> list[tuple[int, str]]:
        """The landings worth judging after the first: those that leave no gap, or clear, or roof a T-slot."""
        judge, masks = self.judge, drop_masks(field, piece)
        snug, others = [], []
        cramped = height(field) + 4 > judge.ceiling
        for mask in masks:
            landed = field | mask
            gaps = mask >> STRIDE & ~landed
            if not gaps:
                snug.append((mask, "none"))
            elif full_rows(landed) or (judge.spins and judge.t_slot(landed, gaps)):
                others.append((mask, "none"))
        if cramped or len(snug) < (1 if self.guideline else ENOUGH_SNUG_DROPS):
            snug, others = [(mask, "none") for mask in masks], []
        if piece == "T" and judge.spins and (slot := judge.t_slot(field, hole_cells(field))):
            others.append((slot, "full"))
        return snug + others

    def _play(
        self,
        line: Line,
        first: Placement | None,
        piece: str,
        mask: int,
        spin: str,
        used: int,
        hold: str | None,
    ) -> Line:
        _, earned, _, field, mana, _, _, combo, back_to_back, pending, lift = line
        judge = self.judge
        self.judged += 1
        field |= mask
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
        if (field.bit_length() + WIDTH) // STRIDE + lift > judge.ceiling:
            earned -= TOP_OUT
        if self.versus:
            value = earned + judge.value(field, lift + pending) + BACK_TO_BACK * back_to_back
        else:
            landing, outlook = survival(line.field, mask)
            earned += landing
            value = earned + outlook
        # What is earned sooner is surer, and counts again at each ply: else a clear is put off for ever.
        earned += earned // 16
        return Line(value, earned, first, field, mana, used, hold, combo, back_to_back, pending, lift)


def _has_overhang(field: int) -> bool:
    """Whether a hole is open to the side, so that a path search may find more than the straight drops."""
    holes = hole_cells(field)
    return bool((holes << 1 | holes >> 1) & EVERYWHERE & ~(field | holes))
