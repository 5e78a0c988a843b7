"""Each team's private pages: its own faults, logs, scores and lost matches, and nothing private of another."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from arena.analysis.played import PlayedMatch
from arena.analysis.summary import EventSummary
from arena.errors import ArenaError, InputError
from arena.match.spec import Fault
from arena.store.schema import StoredMatch
from arena.views.files.writing import check_writable
from arena.views.html.addresses import INDEX, REPLAY, Links, bot_key, replay_address
from arena.views.html.page_folder import FEEDBACK, SITE, PageFolder, team_folders
from arena.views.html.publish import Progress
from arena.views.html.replay import replay_page
from arena.views.html.report import PageContext
from arena.views.html.sections import Ranking
from arena.views.html.site import Site
from arena.views.text.ending import describe_cause

_LOG_END = 3000
_UNFIT_FOR_A_FOLDER = re.compile(r'(?i)[<>:"/\\|?*]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)')
"""The folders go to students, so their names must work on every system."""


@dataclass
class OwnMatches:
    """What a team's page shows of its matches in one game."""

    lost: int = 0
    shown: list[StoredMatch] = field(default_factory=list)
    faults: dict[str, list[Fault]] = field(default_factory=dict)
    logs: dict[str, str] = field(default_factory=dict)


class _ReplayLinks(Links):
    def to(self, address: str) -> str:
        return address if REPLAY.match(address) else ""


def write_feedback(
    folder: Path, target: Path, replays: int | None, progress: Progress
) -> tuple[int, list[str]]:
    """Give each team at most `replays` for a game. Return the number of teams, and why any replays failed."""
    site = Site(folder, private=False)
    if site.tests or site.tuning:
        raise InputError(f"holds a {site.sections[0].plan.kind}. Name a tournament's results.", file=folder)
    _clear(target)
    bots = [bot for section in site.sections for bot in section.plan.bots]
    teams = list(dict.fromkeys(bot.name for bot in [each for each in bots if each.identity] or bots))
    matches = [_choose_matches(event, replays) for event in site.summary.events]
    failures: list[str] = []
    for team, name in progress(list(_folder_names(teams).items()), "team"):
        own, pages = [each[team] for each in matches], {}
        for game in own:
            for match in game.shown:
                try:
                    pages[match.id] = _replay(site.match(match.id), team, game)
                except ArenaError as error:
                    failures.append(str(error))
        index = PageContext(links=_ReplayLinks("", pages)).render(
            "feedback.html",
            name=site.summary.name,
            bot=team,
            sections=[section for section in site.sections if team in section.rows],
            overall=Ranking(site.summary.overall),
            matches=own,
            describe_cause=describe_cause,
        )
        place = PageFolder(target / name, FEEDBACK)
        place.write(INDEX, index)  # It comes first, since it marks the folder for the next export to clear.
        for match_id, page in pages.items():
            place.write(replay_address(match_id), page)
    return len(teams), failures


def _replay(match: PlayedMatch, team: str, own: OwnMatches) -> str:
    """Return the replay's page, and note the team's own faults and log."""
    seats = [number for number, seat in enumerate(match.seats) if seat.bot == team]
    own.faults[match.id] = [fault for fault in match.faults if fault.seat in seats]
    if log := "\n".join(match.replay.ending.logs[seat] for seat in seats).strip():
        own.logs[match.id] = log[-_LOG_END:]
    return replay_page(match._replace(folder=None), owner=team, back=f"../{INDEX}")


def _choose_matches(event: EventSummary, most: int | None) -> dict[str, OwnMatches]:
    """Take each bot's examples of faults, and then its losses, to one opponent after another."""
    chosen, losses = defaultdict[str, OwnMatches](OwnMatches), Counter[tuple[str, frozenset[str]]]()
    candidates, any_match = defaultdict[str, list[tuple[float, StoredMatch]]](list), {}
    for match in event.matches:
        bots = frozenset(seat.bot for seat in match.seats)
        for bot in bots:
            best = min((seat for seat in match.seats if seat.bot == bot), key=lambda seat: seat.rank)
            if best.status == "absent":
                continue
            any_match[bot] = match
            chosen[bot].lost += best.rank > 1
            if any(example.match == match.id for example in event.bot_stats[bot].examples.values()):
                candidates[bot].append((float("-inf"), match))
            elif len(match.seats) == 1:
                candidates[bot].append((best.score, match))
            elif best.rank > 1 and (most is None or losses[bot, bots] < most):
                losses[bot, bots] += 1
                candidates[bot].append((losses[bot, bots], match))
    for bot, match in any_match.items():
        in_order = [each for _, each in sorted(candidates[bot], key=lambda candidate: candidate[0])]
        chosen[bot].shown = (in_order or [match])[:most]  # An unbeaten team gets to see a log too.
    return chosen


def _folder_names(teams: list[str]) -> dict[str, str]:
    """A name that had to change, or that differs from another only in case, gets the team's key."""
    uses = Counter(team.casefold() for team in teams)
    plain = {team: _UNFIT_FOR_A_FOLDER.sub("_", team[:60]) for team in teams}
    return {
        team: name if name == team and uses[team.casefold()] == 1 else f"{name}-{bot_key(team)}"
        for team, name in plain.items()
    }


def _clear(target: Path) -> None:
    """Remove all earlier feedback, so that a team that was renamed or has left keeps no stale folder."""
    for place in (real := target.resolve(), *real.parents):
        if PageFolder(place, SITE).has_index:
            raise InputError(
                "is a public site, and feedback is private. Choose an --out outside it.", file=place
            )
    check_writable(target / INDEX, ".html")
    for team in team_folders(target, "*"):
        team.clear()
        for emptied in (team.path / "replays", team.path):
            with suppress(OSError):
                emptied.rmdir()
