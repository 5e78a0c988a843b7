"""The steps of `arena check`, as text."""

from textwrap import indent
from typing import Literal, TypeAlias

from msgspec import Struct

from arena.match.spec import Fault
from arena.views.escaping import printable

STEPS = BUILD, START, FIRST_TURN, WHOLE_MATCH, REUSE, DETERMINISM, TIME_MARGIN = (
    "build",
    "start",
    "first turn",
    "whole match",
    "reuse",
    "determinism",
    "time margin",
)

Mark: TypeAlias = Literal["ok", "warning", "FAILED", "not tried"]

_LONGEST_LINE = 300
_LOG_LINES, _OUTPUT_LINES = 20, 5


class Step(Struct, frozen=True):
    name: str
    mark: Mark
    summary: str = ""
    details: list[str] = []


def describe_step(step: Step) -> str:
    heading = f"{step.mark:<10} {step.name:<12} {step.summary}".rstrip()
    return printable("\n".join([heading, *(indent(detail, " " * 11) for detail in step.details)]))


def describe_outcome(bot: str, steps: list[Step]) -> str:
    if failed := [step.name for step in steps if step.mark == "FAILED"]:
        return printable(f"{bot} failed the check: {', '.join(failed)}.")
    warnings = sum(step.mark == "warning" for step in steps)
    but = f", with {count(warnings, 'warning')}" if warnings else ""
    return printable(f"{bot} passed the check{but}.")


def evidence(fault: Fault) -> list[str]:
    """What went wrong, what the bot had been sent, and what it wrote."""
    lines = [f"{fault.status}: {fault.message}"]
    if fault.sent:
        lines.append(f"It was sent: {clip(fault.sent.strip())}")
    if fault.output.strip():
        lines += ["It wrote:", quote(fault.output, _OUTPUT_LINES)]
    if fault.stderr.strip() not in ("", fault.output.strip()):  # the log holds the stray prints too
        lines += ["Its log ends:", quote(fault.stderr, _LOG_LINES)]
    return lines


def quote(text: str, last_lines: int) -> str:
    return "\n".join(f"  | {clip(line)}" for line in text.strip("\n").splitlines()[-last_lines:])


def clip(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}... ({len(line):,} characters)"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if 0 < seconds < 0.01 else 0}f} ms"
