"""The report of a tournament, a regression test or a tuning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from arena import system
from arena.analysis.bot_stats import fault_and_turn
from arena.analysis.regression_test import RegressionTest
from arena.analysis.summary import Summary
from arena.analysis.tuning import StoredTuning
from arena.analysis.verdict import conclude
from arena.game_file import GAME_PATH
from arena.registry import spelling
from arena.store.schema import PlannedEvent
from arena.views.escaping import path_argument, printable
from arena.views.files.ownership import REPORT_FILE
from arena.views.html import figures
from arena.views.html.addresses import Links, bot_key
from arena.views.html.sections import Ranking, Section
from arena.views.html.templating import render
from arena.views.text import ratings as ratings_text
from arena.views.text import tuning as tuning_text
from arena.views.text import verdict as verdict_text
from arena.views.text.faults import stray_advice
from arena.views.text.placings import points_text, stage_name
from arena.views.text.wording import referee_caveat


@dataclass(frozen=True, kw_only=True)
class PageContext:
    """Where and to whom a page is shown."""

    links: Links = field(default_factory=Links)
    private: bool = True
    """A page that is not private leaves out all that a bot wrote, and all that may hold a path."""
    folder: Path | None = None
    """The run's folder. A page without links needs it to say how to watch the matches."""
    stamp: str = ""
    """A hash of the store's state when the server made the page. A page that has one follows the run."""
    state: Literal["", "running", "finished", "stopped"] = ""
    """How the run stood then. Only the server knows."""
    notice: str = ""

    def render(self, template: str, plans: Sequence[PlannedEvent] = (), **values: object) -> str:
        """`plans` are the events of a page that is a run's front page."""
        page = render(
            template,
            caveats=list(dict.fromkeys(referee_caveat(plan.game) for plan in plans if plan.referee)),
            game_flags=_game_flags(plan.path for plan in plans),
            links=self.links,
            private=self.private,
            folder=path_argument(self.folder) if self.folder else None,
            stamp=self.stamp,
            state=self.state,
            notice=self.notice,
            figures=figures,
            ratings=ratings_text,
            bot_key=bot_key,
            fault_and_turn=fault_and_turn,
            stray_advice=stray_advice,
            points_text=points_text,
            stage_name=stage_name,
            **values,
        )
        return printable(page)


def make_sections(summary: Summary, *, private: bool) -> list[Section]:
    return [
        Section(number, event, summary.history, private=private)
        for number, event in enumerate(summary.events)
    ]


def report_page(summary: Summary, context: PageContext) -> str:
    return context.render(
        "report.html",
        [event.plan for event in summary.events],
        name=summary.name,
        sections=make_sections(summary, private=context.private),
        overall=Ranking(summary.overall),
    )


def verdict_page(name: str, tests: Sequence[RegressionTest], context: PageContext) -> str:
    result = conclude(tests)
    pairs = list(zip(result.baselines, tests, strict=True))
    values = {"result": result, "tests": pairs, "words": verdict_text, "running": context.state == "running"}
    return context.render("verdict.html", [test.plan for test in tests], name=name, **values)


def tuning_page(name: str, stored: StoredTuning, context: PageContext) -> str:
    return context.render(
        "tuning.html", [stored.plan], name=name, stored=stored, result=stored.result, words=tuning_text
    )


def report_hint(folder: Path, games: Iterable[str]) -> str:
    """Return the lines with which a run points to its report."""
    command = f"arena view {path_argument(folder)}{_game_flags(map(spelling, games))}"
    return f"The report is {folder / REPORT_FILE}.\nTo watch matches: {command}"


def _game_flags(paths: Iterable[str]) -> str:
    """These let a command that opens the store run the Python files among the games."""
    return "".join(
        f" --game {system.commands.quote(path)}" for path in dict.fromkeys(paths) if GAME_PATH.fullmatch(path)
    )
