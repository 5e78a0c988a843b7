"""This puts the steps of `arena check` into words."""

from collections.abc import Sequence
from textwrap import indent

from arena.diagnose import steps
from arena.diagnose.game_steps import GameStep
from arena.diagnose.margin import CLOSE_SHARE
from arena.diagnose.steps import REUSE, Step
from arena.match.spec import Fault
from arena.system import commands
from arena.views.escaping import printable
from arena.views.text.ending import describe_cause
from arena.views.text.wording import clip, count, when

_LONGEST_LINE = 300
_LONGEST_ACTION = 60
_LOG_LINES, _OUTPUT_LINES = 20, 5

_FAULT_FIXES = {
    "crash": ["Fix: remove the cause of this error."],
    "illegal": ["Fix: send only actions that the rules allow. The game's page in the manual lists them."],
}
"""The message of any other fault already holds its fix."""
_BUILD_FIX = "Fix: make that command succeed in the bot's folder, or correct `build` in bot.yaml."
_OTHER_SEAT = "It played in seat 0. Does it take its own side from `seat` in the start message?"
_END_FIX = "Fix: look at each message's `type`. `end` has no `turn`, and needs no reply."
_EXIT_FIX = "That costs no match. Fix: leave the loop when there is no more input."
_STRAY_FIX = "That is no fault, but it can garble a reply. Fix: print to stderr."
_NO_OFFER = 'or do not offer reuse ("reuse": false; with the SDK, `run(..., reuse=False)`).'
_RESTART_FIX = f"Fix: after `end`, go on reading and answer the next `start`,\n{_NO_OFFER}"
_RESET_FIX = f"Fix: reset all that it remembers at each start message,\n{_NO_OFFER}"
_SEED_FIX = (
    "Fix: seed all dice with the `seed` of each start message (with the SDK, use `self.rng`),\n"
    "and end a search by nodes or depth, not by the clock."
)
_THINK_LESS = "Fix: do less in a turn. If it watches the clock, stop well before `turn_ms`."
_START_SOONER = "Fix: do less before `ready`. Compile in `build`, and load large tables from a file."
_UNREPEATABLE = "It can play in tournaments, but its matches cannot be repeated."
_EXCUSES = {
    "adapter": "A bot of another protocol may have no seed to use, or think by the clock.",
    "clock": "It seems to think by the clock.",
}
_NOT_COMPARED = {
    "not offered": "not offered, so each match starts a new process",
    "moves vary": "it starts a second match; its moves vary, so they were not compared",
}


def describe_step(step: Step) -> str:
    return layout(step.mark, step.name, _lines(step))


def layout(mark: str, name: str, lines: list[str]) -> str:
    summary, *details = lines
    heading = f"{mark:<10} {name:<12} {summary}".rstrip()
    return printable("\n".join([heading, *(indent(detail, " " * 11) for detail in details)]))


def describe_outcome(bot: str, checked: Sequence[Step | GameStep]) -> str:
    if failed := [step.name for step in checked if step.mark == "FAILED"]:
        return printable(f"{bot} failed the check: {', '.join(failed)}.")
    warnings = sum(step.mark == "warning" for step in checked)
    but = f", with {count(warnings, 'warning')}" if warnings else ""
    return printable(f"{bot} passed the check{but}.")


def _lines(step: Step) -> list[str]:
    """The first line sums the step up, and the others give details."""
    match step.evidence:
        case None:
            return [""]
        case steps.Unusable(reason):
            return ["it cannot be made ready to run", reason]
        case steps.BuildFailed(cause, output):
            return [cause, _quote(output, len(output)), _BUILD_FIX] if output else [cause]
        case steps.Built(command, files):
            return [
                f"{f'`{commands.join(command)}`' if command else 'nothing to build'}, {count(files, 'file')}"
            ]
        case steps.Ready(seconds):
            return [f"ready after {_milliseconds(seconds)}"]
        case steps.FirstAction(action):
            return [f"answered {action[:_LONGEST_ACTION]}{'...' if len(action) > _LONGEST_ACTION else ''}"]
        case steps.FaultInMatch(_, fault) if step.name == REUSE:
            return ["offered, but it starts no second match", *_fault(fault), _RESTART_FIX]
        case steps.FaultInMatch(place, fault):
            hint = [_OTHER_SEAT] if place.seat and fault.status not in ("timeout", "memory") else []
            return [_place(place), *_fault(fault), *_FAULT_FIXES.get(fault.status, []), *hint]
        case steps.CrashOnEnd(fault):
            return ["it crashes on the `end` message", *_fault(fault), _END_FIX]
        case steps.WholeMatch() as played:
            return _whole_match(played)
        case steps.NotCompared(why):
            return [_NOT_COMPARED[why]]
        case steps.Agreement(turns) if step.name == REUSE:
            return [f"a used process chose as a fresh one in {count(turns, 'turn')}"]
        case steps.Agreement(turns):
            return [f"the same inputs gave the same moves in {count(turns, 'turn')}"]
        case steps.Disagreement() as found:
            return _bad_reuse(found) if step.name == REUSE else _nondeterminism(found)
        case steps.TimeMargin() as margin:
            return _time_margin(margin)


def _whole_match(played: steps.WholeMatch) -> list[str]:
    summary = count(played.turns, "turn")
    own, *opponents = played.seats
    if opponents:
        summary += f" against {opponents[0].bot}, rank {own.rank} of {len(played.seats)}"
        summary += f"; also tried seat {' and '.join(map(str, played.other_seats))}"
    else:
        summary += f", score {own.score:,}"
    lines = [summary]
    if cause := describe_cause(played.game, played.reason, played.seats):
        lines.append(cause)
    if played.stray:
        lines += [f"It prints what is no reply on stdout: {played.stray}", _STRAY_FIX]
    lines += [f"{own.bot} {text}" for text in played.warnings]
    if played.exit_crash:
        lines += ["It crashes when its input is closed.", *_fault(played.exit_crash), _EXIT_FIX]
    return lines


def _bad_reuse(found: steps.Disagreement) -> list[str]:
    if fault := found.divergence.again.choice.fault:
        return [f"only a used process fails at {_place(found.place)}", *_fault(fault), _RESET_FIX]
    summary = "offered, but one match changes how it plays the next"
    return [summary, *_contrast(found, "fresh:", "used:"), _RESET_FIX]


def _nondeterminism(found: steps.Disagreement) -> list[str]:
    if fault := found.divergence.again.choice.fault:
        summary = f"given the same inputs, it fails at {_place(found.place)}"
        return [summary, *_fault(fault), *_FAULT_FIXES.get(fault.status, [])]
    advice = [_EXCUSES[found.excuse], _UNREPEATABLE] if found.excuse else [_SEED_FIX]
    return ["the same inputs gave different moves", *_contrast(found, "first:", "again:"), *advice]


def _time_margin(margin: steps.TimeMargin) -> list[str]:
    limits, drawn, close = margin.limits, _milliseconds(margin.drawn), f"{CLOSE_SHARE:.0%}"
    start_limit, limit, bank = (
        _milliseconds(ms / 1000) for ms in (limits.start_ms, limits.turn_ms, limits.bank_ms)
    )
    concerns = {
        "bank": f"It lives off its bank: one match took {drawn} of {bank}.",
        "often close": f"{margin.close_turns:,} of {count(margin.turns, 'turn')} took over {close} of the limit.",
        "once close": f"A turn took over {close} of the limit and the bank together.",
        "slower machine": f"On a machine half as fast, turn {margin.slowest_turn} would be over the limit.",
        "start": f"It took {_milliseconds(margin.start)} of its {start_limit} to start.",
    }
    bank_use = f"{drawn} from the bank" if margin.drawn else "bank untouched"
    lines = [f"slowest turn {_milliseconds(margin.slowest)} of {limit}, {bank_use}"]
    lines += [concerns[concern] for concern in margin.concerns]
    if any(concern != "start" for concern in margin.concerns):
        lines.append(_THINK_LESS)
    if "start" in margin.concerns:
        lines.append(_START_SOONER)
    return lines


def _fault(fault: Fault) -> list[str]:
    """Say what went wrong, what the bot had been sent, and what it wrote."""
    lines = [f"{fault.status}: {fault.message}"]
    if fault.sent:
        lines.append(f"It was sent: {clip(fault.sent.strip(), _LONGEST_LINE)}")
    if fault.output.strip():
        lines += ["It wrote:", _quote(fault.output, _OUTPUT_LINES)]
    if fault.stderr.strip() not in ("", fault.output.strip()):  # The log holds the stray prints too.
        lines += ["Its log ends:", _quote(fault.stderr, _LOG_LINES)]
    return lines


def _contrast(found: steps.Disagreement, first_label: str, again_label: str) -> list[str]:
    sides = (first_label, found.divergence.first), (again_label, found.divergence.again)
    answers = [f"  {label:<6} {clip(side.choice.action, _LONGEST_LINE)}" for label, side in sides]
    return [f"At {_place(found.place)}:", *answers]


def _place(place: steps.Place) -> str:
    return f"seed {place.seed}, seat {place.seat}, {when(place.turn)}"


def _quote(text: str, last_lines: int) -> str:
    lines = text.strip("\n").splitlines()[-last_lines:]
    return "\n".join(f"  | {clip(line, _LONGEST_LINE)}" for line in lines)


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if 0 < seconds < 0.01 else 0}f} ms"
