"""This lays out the steps of `arena check-game`."""

from arena.diagnose.game_steps import GameStep
from arena.views.escaping import printable
from arena.views.text import checklist


def describe_step(step: GameStep) -> str:
    """A message's first sentence sums the step up, and the rest is advice."""
    summary, _, advice = step.message.partition(". ")
    details = [step.place and f"In {step.place}.", step.moment and f"At {step.moment}.", advice]
    return checklist.layout(step.mark, step.name, [summary.removesuffix("."), *filter(None, details)])


def describe_outcome(game: str, steps: list[GameStep]) -> str:
    marks = {step.mark for step in steps}
    if "not tried" in marks and "FAILED" not in marks:
        return printable(f"{game} could not be checked in full. Define sample_action, and check again.")
    return checklist.describe_outcome(game, steps)
