"""This puts the comparison that `arena diff` makes into words."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from textwrap import indent

import msgspec

from arena.diagnose.choices import Choice, json_text
from arena.diagnose.comparison import Case, Comparison
from arena.diagnose.difference import Finding
from arena.diagnose.probe import Divergence
from arena.system import commands
from arena.views.escaping import printable
from arena.views.text.faults import describe_fault
from arena.views.text.wording import clip, count, when

_SHORT_ACTION = 80
_LONGEST_LINE = 400

_CAUSES = """\
Until that is fixed, a difference says nothing about your change. The usual causes:
  - Unseeded dice. Seed them with the `seed` of the start message; with the SDK, use `self.rng`.
  - The clock. Limit a search by nodes or depth, not by time.
  - State kept between matches. Reset it at each start message, or do not offer `reuse`."""


def describe_comparison(comparison: Comparison, command: Sequence[str], selection: Sequence[str]) -> str:
    """`command` repeats the comparison. It lacks the options that select the games, which are `selection`."""

    def again(case: Case) -> str:
        finding = case.finding
        needs_earlier_games = case.games_before and (finding.new_nondeterminism or finding.old_nondeterminism)
        games = selection if needs_earlier_games else ["--seed", str(case.match.spec.seed), "--games", "1"]
        return f"To see it again: {commands.join([*command, *games])}"

    if stop := comparison.stop:
        parts = [*_describe_stop(comparison, stop), again(stop)]
    else:
        parts = [_describe_agreement(comparison)]
        if faults := comparison.shared_faults:
            heading = f"Both versions fault alike in {count(len(faults), 'game')}. The first:"
            parts += [f"{heading}\n{_place(comparison, faults[0])}", _answers(faults[0].finding)]
            parts.append(again(faults[0]))
    return printable("\n\n".join(parts))


def _describe_agreement(comparison: Comparison) -> str:
    games = count(comparison.games, "game")
    if not comparison.positions:
        return f"Nothing was compared: neither version chose an action in {games}."
    lines = [
        f"No difference: {comparison.new} and {comparison.old} chose the same "
        f"in {count(comparison.positions, 'position')} of {games} of {comparison.game}."
    ]
    if comparison.cut_short:
        lines.append(
            f"Long games were cut short ({comparison.cut_short}). With --games N, each is played to its end."
        )
    if comparison.identical:
        lines.append("They are the same version, so this shows only that it is deterministic.")
    return "\n".join(lines)


def _describe_stop(comparison: Comparison, stop: Case) -> list[str]:
    finding = stop.finding
    parts = [f"{_headline(comparison, finding)}\n{_place(comparison, stop)}"]
    if finding.turn:
        parts.append(finding.drawing.rstrip("\n"))
        if finding.private_views:
            parts.append(
                f"The drawing shows everything. Seat {stop.match.seat} has its own view, and may see less."
            )
    parts.append(_answers(finding))
    if finding.new.timed_out or finding.old.timed_out:
        limit = "Raise --turn-ms to see what it would choose." if finding.turn else "It must start faster."
        parts.append(f"A timeout is not a choice, and may not repeat. {limit}")
    if nondeterministic := _nondeterministic(comparison, finding):
        if not comparison.identical:
            parts += [_describe_nondeterminism(name, found) for name, found in nondeterministic.items()]
        parts.append(_CAUSES)
    return parts


def _nondeterministic(comparison: Comparison, finding: Finding) -> dict[str, Divergence]:
    sides = ((comparison.new, finding.new_nondeterminism), (comparison.old, finding.old_nondeterminism))
    return {name: found for name, found in sides if found}


def _headline(comparison: Comparison, finding: Finding) -> str:
    both = f"{comparison.new} and {comparison.old}"
    if names := list(_nondeterministic(comparison, finding)):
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
    agreed = f", after agreeing in {count(comparison.positions, 'position')}" if comparison.positions else ""
    return f"{both} choose differently{agreed}."


def _place(comparison: Comparison, case: Case) -> str:
    match = case.match
    against = f", against {', '.join(dict.fromkeys(match.opponents))}" if match.opponents else ""
    return f"{comparison.game}, seed {match.spec.seed}, seat {match.seat}, {when(case.finding.turn)}{against}"


def _answers(finding: Finding) -> str:
    return _contrast(("new", finding.new), ("old", finding.old))


def _describe_nondeterminism(name: str, found: Divergence) -> str:
    answers = _contrast(("first", found.first.choice), ("again", found.again.choice))
    heading = f"Given the same inputs in a fresh process, {name} disagrees with itself at {when(found.turn)}:"
    return f"{heading}\n{indent(answers, '  ')}"


def _contrast(*sides: tuple[str, Choice]) -> str:
    """Show two labelled answers, one below the other."""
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
    return clip(text, _LONGEST_LINE)
