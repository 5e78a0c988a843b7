"""The champion's beam search through the preview and hold, and then over the pieces that may follow."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from heapq import nlargest
from operator import itemgetter
from typing import Any, NamedTuple

from arena.bots.budget import Budget
from arena.bots.tetris.champion_evaluation import CACHE_SIZE, TOP_OUT, Evaluator, bcts_values, row_masks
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
WASTED_T = 70
COMBO = (0, 100, 160)
"""The values of having just made no clear, one, and more in a row."""
HELD: dict[str | None, int] = {"I": 95, "T": 55}
GARBAGE_ROW = 70
"""The value of a row of garbage that has been taken, apart from its height. Clearing it makes an attack."""

MOST_GARBAGE_A_TURN = 8
ENOUGH_GAPLESS_DROPS = 4
"""If fewer drops than this leave no gap, all drops are evaluated. With hold, one such drop is enough."""
REPLIES = 2
"""After an unknown piece, this many of its best landings are searched further."""

NODES_PER_PLY = 200
NODES_FOR_UNKNOWN_PIECES = (4000, 10_000)
"""The budgets from which it pays to look one and two pieces beyond the preview."""
NODES_PER_MS = 80
"""This rough speed only decides how deep a search by time goes."""
MOST_NODES = 1_000_000
"""This bounds the memory that a turn takes."""
FEW_NODES = 10_000
"""A search of more nodes than this shares out its time among the plies, as it may not finish them."""


class PlayerState(NamedTuple):
    """A player's state after some placements, apart from the field. Landings that clear nothing share one."""

    earned: int
    mana: int
    used: int
    """The number of pieces taken from the queue."""
    hold: str | None
    combo: int
    back_to_back: bool
    pending: int
    lift: int
    """The garbage rows received on the way. Their holes are unknown, so they count only as height."""


Line = tuple[int, int, PlayerState, int]
"""A sequence of placements: its value, its field, its player state, and the index of its first placement.

It is a plain tuple because the search makes one for every node, and a named one takes longer to make.
"""
Step = Callable[[Iterator[Line]], list[Line]]
"""A ply of the search, which makes a new beam from the best lines of the last."""
Choice = tuple[str, int, str | None]
"""A piece to play, and the values of `used` and `hold` after it is played."""
Landings = tuple[list[int], list[tuple[int, str]]]
"""The masks of the landings that clear nothing, and the masks and spins of the other landings."""

_value, _first = itemgetter(0), itemgetter(3)


class Search:
    def __init__(self, evaluator: Evaluator, preset: str, budget: Budget, *, versus: bool) -> None:
        self.evaluator, self.preset, self.budget, self.versus = evaluator, preset, budget, versus
        self.guideline = preset == "guideline"
        self.queue: list[str] = []
        self.evaluated = 0
        self.promising = lru_cache(CACHE_SIZE // 4)(self._promising)

    def best(self, me: Any, lift: int, nodes: int) -> Placement:
        """Return the first placement of the best line.

        Every first placement is evaluated, and then more fields until there have been about `nodes`, the
        time is up, or all the lines that are left begin alike.
        """
        self.queue = [me["piece"], *me["preview"]]
        field, mana = read_rows(me["field"])
        root = PlayerState(0, mana, 0, me["hold"], me["combo"], me["back_to_back"], me["pending"], lift)
        firsts: list[Placement] = []
        beam: list[Line] = []
        for choice in self._choices(root):
            for option in all_placements(field, choice[0], self.preset, tucks=_has_overhang(field)):
                beam.append(self._play((0, field, root, len(firsts)), choice, option.mask, option.spin))
                firsts.append(option)
        self.evaluated = len(beam)

        steps = self._steps(root, min(nodes, NODES_PER_MS * self.budget.ms))
        for done, step in enumerate(steps):
            if self.evaluated >= nodes or self.budget.out_of_time() or len(set(map(_first, beam))) == 1:
                break
            left = len(steps) - done
            allowance = self.evaluated + (nodes - self.evaluated) // left
            later_ms = self.budget.ms_left() * (left - 1) / left if nodes > FEW_NODES else 0
            beam = step(self._best_lines(beam, allowance, later_ms)) or beam
        *_, first = max(beam, key=_value)
        return firsts[first]

    def _steps(self, root: PlayerState, nodes: float) -> list[Step]:
        """Return the plies below the root. A small budget is better spent on width than on depth."""
        # An empty hold takes one more piece from the queue.
        steps: list[Step] = [self._deepen] * (len(self.queue) - 1 - (self.guideline and not root.hold))
        one, two = (nodes >= needed for needed in NODES_FOR_UNKNOWN_PIECES)
        if one or (self.versus and not self.guideline):
            steps.append(partial(self._try_every_piece, 1))
        if two and not self.guideline:
            steps.append(partial(self._try_every_piece, 2))
        return steps[: 1 + int(nodes) // NODES_PER_PLY]

    def _best_lines(self, beam: list[Line], allowance: int, later_ms: float) -> Iterator[Line]:
        """Yield the best line to each position, best first, up to `allowance` nodes or until `later_ms` are left."""
        seen = set()
        for line in sorted(beam, key=_value, reverse=True):
            _, field, state, _ = line
            if (position := (field, state.hold)) not in seen:
                seen.add(position)
                yield line
                if self.evaluated >= allowance or self.budget.ms_left() <= later_ms:
                    return

    def _deepen(self, lines: Iterator[Line]) -> list[Line]:
        children = []
        for line in lines:
            _, _, state, _ = line
            for choice in self._choices(state):
                children += self._children(line, choice)
        return children

    def _try_every_piece(self, depth: int, lines: Iterator[Line]) -> list[Line]:
        """Revalue each line by what `depth` unknown pieces make of it. A line that the clock cuts short is dropped."""
        revalued = []
        for line in lines:
            value = self._outlook(line, depth)
            if self.budget.out_of_time():
                break
            revalued.append((value, *line[1:]))
        return revalued

    def _outlook(self, line: Line, depth: int) -> int:
        """Return the sum, over the seven pieces that may come next, of the best value that each leads to."""
        total, hold = 0, line[2].hold
        for piece in PIECES:
            if self.budget.out_of_time():
                break
            children = self._children(line, (piece, 0, hold))
            if hold and hold != piece:
                children += self._children(line, (hold, 0, piece))
            if depth == 1:
                total += max(map(_value, children))
            else:
                total += max(self._outlook(it, depth - 1) for it in nlargest(REPLIES, children, key=_value))
        return total

    def _choices(self, state: PlayerState) -> list[Choice]:
        used, hold = state.used, state.hold
        coming = self.queue[used : used + 2]
        if not coming:
            return []
        choices = [(coming[0], used + 1, hold)]
        if self.guideline and (other := hold or coming[-1]) != coming[0]:
            choices.append((other, used + (1 if hold else 2), coming[0]))
        return choices

    def _promising(self, field: int, piece: str) -> Landings:
        """Return the landings worth evaluating below the root: those that leave no gap, clear, or roof a T-slot."""
        evaluator, rows = self.evaluator, height(field)
        left, _, inside, spare = row_masks(rows + 4)
        carrying = field + left  # With a mask added, a full row carries into its spare bit.
        empty = inside ^ field
        notches = field << STRIDE + 1 & field << STRIDE - 1 & empty << STRIDE if evaluator.spins else 0
        ledges = notches << 1 | notches >> 1  # Only a roof over one of these can make a T-slot.
        gapless, roofs, with_gaps, clearing, gapless_clears = [], [], [], [], 0
        for mask in drop_masks(field, piece):
            gaps = mask >> STRIDE & (empty ^ mask)
            if carrying + mask & spare:
                clearing.append((mask, "none"))
                gapless_clears += not gaps
            elif not gaps:
                gapless.append(mask)
            elif gaps & ledges and evaluator.t_slot(field | mask, gaps):
                roofs.append(mask)
            else:
                with_gaps.append(mask)
        if piece == "T" and notches and (slot := evaluator.t_slot(field, hole_cells(field))):
            clearing.append((slot, "full"))
        enough = len(gapless) + gapless_clears >= (1 if self.guideline else ENOUGH_GAPLESS_DROPS)
        return gapless + roofs + ([] if enough and rows + 4 <= evaluator.ceiling else with_gaps), clearing

    def _children(self, line: Line, choice: Choice) -> list[Line]:
        _, field, state, first = line
        quiet, others = self.promising(field, choice[0])
        self.evaluated += len(quiet) + len(others)
        children = [self._play(line, choice, mask, spin) for mask, spin in others] if others else []
        if not self.versus:
            return children + [self._play(line, choice, mask, "none") for mask in quiet]

        # Nearly all nodes are landings that clear nothing, so the part of `_play` that they share is done once.
        evaluator, (earned, after) = self.evaluator, self._without_clear(state, choice)
        shape, headroom = evaluator.shape, evaluator.headroom
        base, rise = earned + _prospects(after), after.lift + after.pending
        for mask in quiet:
            landed = field | mask
            rows = (landed.bit_length() + WIDTH) // STRIDE
            if rows + after.lift > evaluator.ceiling:
                children.append(self._play(line, choice, mask, "none"))
            else:
                children.append((base + shape(landed) + headroom(rows + rise), landed, after, first))
        return children

    def _without_clear(self, state: PlayerState, choice: Choice) -> tuple[int, PlayerState]:
        earned, mana, _, _, _, back_to_back, pending, lift = state
        piece, used, hold = choice
        taken = min(pending, MOST_GARBAGE_A_TURN)
        if self.evaluator.spins and piece == "T":
            earned -= WASTED_T
        return earned, PlayerState(
            _with_interest(earned), mana, used, hold, 0, back_to_back, pending - taken, lift + taken
        )

    def _play(self, line: Line, choice: Choice, mask: int, spin: str) -> Line:
        _, before, (earned, mana, _, _, combo, back_to_back, pending, lift), first = line
        evaluator, (piece, used, hold), field = self.evaluator, choice, before | mask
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
                if sent < lines and height(field) + lift + pending < evaluator.waits_below:
                    earned -= evaluator.weights.wasted_line * (lines - sent)
        else:
            taken = min(pending, MOST_GARBAGE_A_TURN)
            combo, pending, lift = 0, pending - taken, lift + taken
        if evaluator.spins and piece == "T" and not (full and spin == "full"):
            earned -= WASTED_T
        if height(field) + lift > evaluator.ceiling:
            earned -= TOP_OUT
        if not self.versus:
            landing, outlook = bcts_values(before, mask)
            earned += landing
        after = PlayerState(_with_interest(earned), mana, used, hold, combo, back_to_back, pending, lift)
        if self.versus:
            outlook = evaluator.value(field, lift + pending) + _prospects(after)
        return earned + outlook, field, after, first


def _prospects(state: PlayerState) -> int:
    """Return the value of the attacks that the state makes possible later."""
    _, _, _, hold, combo, back_to_back, _, lift = state
    return BACK_TO_BACK * back_to_back + COMBO[min(combo, 2)] + HELD.get(hold, 0) + GARBAGE_ROW * lift


def _with_interest(earned: int) -> int:
    """Add interest to the points earned so far. Without it, the search would put a clear off for ever."""
    return earned + earned // 16


def _has_overhang(field: int) -> bool:
    """Return whether a hole is open to the side, so that a path search may find more than the straight drops."""
    holes = hole_cells(field)
    return bool((holes << 1 | holes >> 1) & EVERYWHERE & ~(field | holes))
