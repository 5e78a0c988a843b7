"""A tournament's entrants in words, as `arena check FILE` and a dry run find them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import indent

from arena.analysis.bot_stats import fault_and_turn
from arena.analysis.vetting import VettedEvent, Vetting
from arena.config.tournament import Source
from arena.diagnose.steps import FaultInMatch, Step, Unusable
from arena.entrants.finding import Entrant
from arena.errors import first_few
from arena.match.spec import Seat
from arena.views.escaping import path_argument, printable
from arena.views.text.wording import clip, count

_LONGEST_PROBLEM = 600
_BUILD_LINES = 5
_INDENT = " " * 8


def describe_vetting(vetting: Vetting) -> str:
    """What needs attention comes last, where a long list leaves it on the screen."""
    events, warnings = vetting
    blocks = list(map(_listing, events))
    blocks.append("\n".join(f"Warning: {text}" for text in warnings))
    blocks.append("\n".join(map(_verdict, events)))
    return printable("\n\n".join(filter(None, blocks)))


def describe_unusable(seats: Sequence[Seat], source: Source) -> str:
    names = list(dict.fromkeys(seat.bot for seat in seats if seat.absence))
    entrants = count(len({seat.bot for seat in seats}), "entrant")
    file = "FILE" if isinstance(source, Mapping) else path_argument(Path(source))
    return (
        f"Known to be unusable: {len(names):,} of {entrants}{f' ({first_few(names)})' if names else ''}.\n"
        f"No bot was built or started. To try each, and see its problem: arena check {file}"
    )


def _listing(vetted: VettedEvent) -> str:
    event, failures = vetted
    width = max(len(entrant.name) for entrant in event.entrants)
    lines = [event.settings.name]
    for entrant in sorted(event.entrants, key=lambda each: (each.name in failures, each.name.casefold())):
        failure = failures.get(entrant.name)
        late = " (late)" if entrant.late else ""
        lines.append(
            f"{'FAILED' if failure else 'ok':<7} {entrant.name:<{width}}  {_file(entrant)}{late}".rstrip()
        )
        lines += [indent(text, _INDENT) for text in (entrant.note, failure and _problem(failure)) if text]
    without = [each for roster in event.rosters for each in roster.students if not each.identity]
    listed = [f"{_INDENT}{each.label}: {each.note}" for each in without]
    if without:
        lines += ["", f"{count(len(without), 'student')} without a bot", *listed]
    return "\n".join(lines)


def _file(entrant: Entrant) -> str:
    return "built in" if entrant.entry.is_builtin else entrant.recipe.main_file if entrant.recipe else ""


def _problem(step: Step) -> str:
    if isinstance(found := step.evidence, FaultInMatch):
        seat = f"in seat {found.place.seat}, " if found.place.seat else ""
        return clip(f"{seat}{fault_and_turn(found.fault)}: {found.fault.message}", _LONGEST_PROBLEM)
    assert isinstance(found, Unusable)
    cause, *output = found.reason.splitlines()
    return "\n".join(
        clip(line, _LONGEST_PROBLEM) for line in [cause, *(f"  | {x}" for x in output[-_BUILD_LINES:])]
    )


def _verdict(vetted: VettedEvent) -> str:
    event, failures = vetted
    entrants = count(len(event.entrants), "entrant")
    if not failures:
        tried = "finding and building" if event.referee else "the first turns of"
        return f"{event.settings.name}: no problem in {tried} {entrants}."
    return f"{event.settings.name}: {len(failures):,} of {entrants} failed the check."
