"""The outcome of comparing two versions of a bot position by position, as text."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from textwrap import indent
from typing import NamedTuple

import msgspec

from arena.diagnose.choices import Choice, json_text
from arena.diagnose.shadow import Finding, Nondeterminism
from arena.views.escaping import printable
from arena.views.text.faults import describe_fault

_SHORT_ACTION = 80
_LONGEST_LINE = 400

_CAUSES = """\
Until that is mended, a difference says nothing about your change. The usual causes:
  - Unseeded dice. Seed them with the `seed` of the start message; with the SDK, use `self.rng`.
  - The clock. Limit a search by nodes or depth, not by time.
  - State kept between matches. Reset it at each start message, or do not offer `reuse`."""


class Sighting(NamedTuple):
    seed: int
    seat: int
    opponents: list[str]
    games_before: int
    """How many games the same processes may have played before this one."""
    finding: Finding


@dataclass
class Comparison:
    game: str
    new: str
    old: str
    identical: bool
    games: int = 0
    positions: int = 0
    """Those in which both chose the same."""
    cut_short: int = 0
    shared_faults: list[Sighting] = field(default_factory=list)
    stop: Sighting | None = None
    """What ended the search early."""

    @property
    def passed(self) -> bool:
        return self.stop is None and self.positions > 0


def describe_comparison(comparison: Comparison, command: Sequence[str], selection: Sequence[str]) -> str:
    """`command` repeats the comparison, but for the options that select its games, which are `selection`."""

    def again(sighting: Sighting) -> str:
        finding = sighting.finding
        needs_earlier_games = sighting.games_before and (finding.new_wavers or finding.old_wavers)
        games = selection if needs_earlier_games else ["--seed", str(sighting.seed), "--games", "1"]
        return f"To see it again: {shlex.join([*command, *games])}"

    if stop := comparison.stop:
        parts = [*_describe_stop(comparison, stop), again(stop)]
    else:
        parts = [_describe_agreement(comparison)]
        if faults := comparison.shared_faults:
            heading = f"Both versions fault alike in {_count(len(faults), 'game')}. The first:"
            parts += [f"{heading}\n{_place(comparison, faults[0])}", _answers(faults[0].finding)]
            parts.append(again(faults[0]))
    return printable("\n\n".join(parts))


def _describe_agreement(comparison: Comparison) -> str:
    games = _count(comparison.games, "game")
    if not comparison.positions:
        return f"Nothing was compared: neither version chose an action in {games}."
    lines = [
        f"No difference: {comparison.new} and {comparison.old} chose the same "
        f"in {_count(comparison.positions, 'position')} of {games} of {comparison.game}."
    ]
    if comparison.cut_short:
        lines.append(
            f"Long games were cut short ({comparison.cut_short}). With --games N, each is played to its end."
        )
    if comparison.identical:
        lines.append("They are the same version, so this shows only that it is deterministic.")
    return "\n".join(lines)


def _describe_stop(comparison: Comparison, stop: Sighting) -> list[str]:
    finding = stop.finding
    parts = [f"{_headline(comparison, finding)}\n{_place(comparison, stop)}"]
    if finding.turn:
        parts.append(finding.drawing.rstrip("\n"))
        if finding.private_views:
            parts.append(
                f"The drawing shows everything. Seat {stop.seat} has its own view, and may see less."
            )
    parts.append(_answers(finding))
    if finding.new.timed_out or finding.old.timed_out:
        limit = "Raise --turn-ms to see what it would choose." if finding.turn else "It must start faster."
        parts.append(f"A timeout is not a choice, and may not repeat. {limit}")
    if waverings := _waverings(comparison, finding):
        if not comparison.identical:
            parts += [_describe_wavering(name, wavering) for name, wavering in waverings.items()]
        parts.append(_CAUSES)
    return parts


def _waverings(comparison: Comparison, finding: Finding) -> dict[str, Nondeterminism]:
    sides = ((comparison.new, finding.new_wavers), (comparison.old, finding.old_wavers))
    return {name: wavering for name, wavering in sides if wavering}


def _headline(comparison: Comparison, finding: Finding) -> str:
    both = f"{comparison.new} and {comparison.old}"
    if names := list(_waverings(comparison, finding)):
        if comparison.identical:
            return (
                f"{comparison.new} is not deterministic: both sides are the same version, yet they disagree."
            )
        return f"{' and '.join(names)} {'are' if names[1:] else 'is'} not deterministic."
    if finding.new.fault and finding.old.fault:
        if not finding.turn:
            return f"Cannot compare: {both} both fail to start."
        if finding.new.equals(finding.old):
            return f"Cannot compare: {both} both run out of time."
        return f"{both} fault differently."
    for name, choice in ((comparison.new, finding.new), (comparison.old, finding.old)):
        if choice.fault:
            return f"Only {name} {'runs out of time' if choice.timed_out else 'faults'}."
    agreed = f", after agreeing in {_count(comparison.positions, 'position')}" if comparison.positions else ""
    return f"{both} choose differently{agreed}."


def _place(comparison: Comparison, sighting: Sighting) -> str:
    against = f", against {', '.join(dict.fromkeys(sighting.opponents))}" if sighting.opponents else ""
    when = _when(sighting.finding.turn)
    return f"{comparison.game}, seed {sighting.seed}, seat {sighting.seat}, {when}{against}"


def _when(turn: int) -> str:
    return f"turn {turn}" if turn else "start-up"


def _answers(finding: Finding) -> str:
    return _contrast(("new", finding.new), ("old", finding.old))


def _describe_wavering(name: str, wavering: Nondeterminism) -> str:
    answers = _contrast(("first", wavering.first), ("again", wavering.again))
    heading = (
        f"Given the same inputs in a fresh process, {name} disagrees with itself at {_when(wavering.turn)}:"
    )
    return f"{heading}\n{indent(answers, '  ')}"


def _contrast(*sides: tuple[str, Choice]) -> str:
    """Two labelled answers, one below the other."""
    lines = []
    for (label, choice), (_, other) in zip(sides, reversed(sides), strict=True):
        if choice.fault:
            lines.append(f"{label}: {describe_fault(choice.fault)}")
        else:
            lines.append(f"{label}: {_clip(choice.action) or 'ready'}")
            if (
                other.action not in ("", choice.action)
                and max(len(choice.action), len(other.action)) > _SHORT_ACTION
            ):
                lines.append(f"  {_what_differs(choice.action, other.action)}")
        if choice.note:
            lines.append(indent(f"note: {_clip(choice.note)}", "  "))
    return "\n".join(lines)


def _what_differs(action: str, other: str) -> str:
    mine, theirs = _items(action), _items(other)
    if mine is None or theirs is None or action[0] != other[0]:
        at = next(i for i, (a, b) in enumerate(zip_longest(action, other)) if a != b)
        return f"from character {at + 1}: {_clip(action[at:])}"
    if mine == theirs:
        return "the same items, but their order changes the game"
    return f"only here: {_clip(', '.join((mine - theirs).elements())) or 'nothing'}"


def _items(action: str) -> Counter[str] | None:
    value = msgspec.json.decode(action)
    if isinstance(value, dict):
        return Counter(f"{json_text(key)}:{json_text(item)}" for key, item in value.items())
    return Counter(map(json_text, value)) if isinstance(value, list) else None


def _clip(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}... ({len(text):,} characters)"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
