"""A bot's faults and stray prints, in words."""

from arena.match.spec import Fault
from arena.report.text import printable

_STDERR_LINES = 6


def describe_fault(fault: Fault, *, stderr: bool = True) -> str:
    when = "" if fault.status == "absent" else f" in turn {fault.turn}" if fault.turn else " at start-up"
    log = fault.stderr.strip("\n").splitlines()[-_STDERR_LINES:] if stderr else []
    return "\n".join([f"{fault.status}{when}: {fault.message}", *(f"  | {line[:200]}" for line in log)])


def describe_stray(bot: str, line: str) -> str:
    return printable(
        f"{bot} printed stray lines to stdout, such as {line!r}. That is no fault, but logs belong on stderr."
    )
