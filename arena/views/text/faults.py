"""A bot's faults and stray prints, in words."""

from arena.analysis.bot_stats import fault_and_turn
from arena.match.protocol import ANSWER
from arena.match.spec import Fault
from arena.views.escaping import printable

_STDERR_LINES = 6


def describe_fault(fault: Fault, *, stderr: bool = True) -> str:
    log = fault.stderr.strip("\n").splitlines()[-_STDERR_LINES:] if stderr else []
    return "\n".join([f"{fault_and_turn(fault)}: {fault.message}", *(f"  | {line[:200]}" for line in log)])


def describe_stray(bot: str, line: str) -> str:
    return printable(f"{bot} printed stray lines to stdout, such as {line!r}. {stray_advice(line)}")


def stray_advice(line: str) -> str:
    if ANSWER.parse(line.encode(errors="replace")):
        return "Answer each turn once: a second answer that comes late is taken for the next turn's."
    return "That is no fault, but logs belong on stderr."
