"""A bot's fault in words."""

from arena.match.spec import Fault

_STDERR_LINES = 6


def describe_fault(fault: Fault, *, stderr: bool = True) -> str:
    when = "" if fault.status == "absent" else f" in turn {fault.turn}" if fault.turn else " at start-up"
    log = fault.stderr.strip("\n").splitlines()[-_STDERR_LINES:] if stderr else []
    return "\n".join([f"{fault.status}{when}: {fault.message}", *(f"  | {line[:200]}" for line in log)])
