"""A knockout's stages, in the shape that the bracket's template needs."""

from typing import NamedTuple

from arena.analysis.summary import EventSummary
from arena.store.schema import PlannedTie, StoredMatch
from arena.views.text.placings import stage_count, stage_name


class Stage(NamedTuple):
    name: str
    ties: list[PlannedTie | None]
    """A stage that has not begun has None for each tie."""


class Bracket:
    def __init__(self, event: EventSummary) -> None:
        plan, last = event.plan, stage_count(event.plan)
        self.seeds = {bot: seed for seed, bot in enumerate(plan.seeding, 1)}
        self.stages = []
        for stage in range(1, last + 1):
            ties: list[PlannedTie | None] = [tie for tie in plan.ties if tie.stage == stage]
            self.stages.append(Stage(stage_name(plan, stage), ties or [None] * 2 ** (last - stage)))
        self.winner = plan.ties[-1].winner if plan.ties[-1].stage == last else ""
        wanted = {match_id for tie in plan.ties for match_id in tie.matches}
        self._matches = {match.id: match for match in event.matches if match.id in wanted}

    def matches(self, tie: PlannedTie) -> list[tuple[StoredMatch, str]]:
        """The tie's finished matches, each with its winner. A drawn match has none, and neither has a solo one."""
        played = [self._matches[match_id] for match_id in tie.matches if match_id in self._matches]
        leaders = [{seat.bot for seat in match.seats if seat.rank == 1} for match in played]
        return [
            (match, min(bots) if len(bots) == 1 < len(match.seats) else "")
            for match, bots in zip(played, leaders, strict=True)
        ]
