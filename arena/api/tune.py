"""Tunes a bot's params within a budget of matches, and tests the result against the start."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs

from arena.analysis.tuning import StoredTuning, Tuning
from arena.api.comparison_run import ComparisonRun
from arena.api.regress import Text
from arena.config.names import assignments
from arena.config.params_file import ParamsFile
from arena.config.tuning import TuningSettings, read_tuning, start_values
from arena.entrants.compared import ComparedBots
from arena.entrants.events import Event, find_bot
from arena.entrants.finding import Entrant
from arena.entrants.sources import BOT_FILE
from arena.errors import ArenaError, InputError
from arena.formats.comparison import Roles
from arena.formats.search import ROLES, fewest_pairs
from arena.formats.tuning import TuningFormat
from arena.hashing import hash_number
from arena.runner.backend import Backend
from arena.runner.runner import Runner
from arena.runner.schedule import Schedule
from arena.runner.variants import VariedBot
from arena.stats.param_range import Params, SearchTerms
from arena.store.reader import open_results
from arena.store.schema import Plan, PlannedTuning
from arena.store.writer import StoreWriter
from arena.views.html.report import PageContext, tuning_page
from arena.views.text.faults import describe_fault
from arena.views.text.tuning import describe_param_fault
from arena.views.tuning_progress import TuningProgress


def tune(
    game: str,
    bot: Text,
    *,
    params: Mapping[str, Sequence[float | str] | str],
    games: int = 4000,
    against: Text | Sequence[Text] | None = None,
    batch: int = 16,
    write: bool = False,
    seed: int = 0,
    seats: int | None = None,
    filler: Text | None = None,
    map: Text | Sequence[Text] | None = None,
    start: Text | Sequence[Text] | None = None,
    options: Mapping[str, Any] | None = None,
    turn_ms: int | None = None,
    bank_ms: int | None = None,
    sandbox: bool = False,
    out: Text | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: bool = True,
) -> Tuning:
    """Find a bot's best params in `games` matches, as `arena tune` does.

    Each of `params` is `(low, high)` or `(low, high, "log")`, and two ints make an integer param.
    The result is true if a gain was shown.
    """
    arguments: dict[str, Any] = {"game": game, "bot": bot, "params": params, "games": games, "batch": batch}
    arguments |= {"against": against, "seed": seed, "seats": seats, "filler": filler}
    arguments |= {"map": map, "start": start, "options": options, "sandbox": sandbox}
    arguments["limits"] = {"turn_ms": turn_ms, "bank_ms": bank_ms}
    run = _TuningRun(read_tuning(arguments), out, progress)
    bot_file = _file_to_write(run.bot, run.ranges) if write else None
    result = run.play(Backend(workers, scheduler), fresh=fresh)
    run.raise_if_broken(result)
    if bot_file and result.improved:
        bot_file.write(result.params)
        run.listener.note(f"The tuned params are now in {bot_file.path}.")
    elif bot_file:
        run.listener.note(f"{bot_file.path} is left as it is, since no gain was shown.")
    return result


def _file_to_write(bot: Entrant, names: Mapping[str, object]) -> ParamsFile:
    folder = bot.path.parent if bot.path and bot.path.name == BOT_FILE else bot.path
    if bot.revision or not (folder and folder.is_dir()):
        raise InputError(
            f"--write needs a bot that is a folder in the working tree, since only that has a {BOT_FILE}. "
            "Leave it out, and paste the params that are printed."
        )
    file = ParamsFile(Path(folder, BOT_FILE))
    file.edited(dict.fromkeys(names, 0))  # A file that cannot be edited is refused before the first match.
    return file


class _TuningRun(ComparisonRun[Tuning]):
    def __init__(self, settings: TuningSettings, out: Text | None, progress: bool) -> None:
        self._settings, self._progress, self.ranges = settings, progress, settings.ranges()
        self.listener = TuningProgress(progress=progress, rerun="run the same command again")
        event = replace(settings.event(), name=settings.game.lower(), seed=settings.seed or 0)
        (self.bot,) = Event(event, [find_bot(settings.bot, event, self.listener.warn)]).entrants
        others = ComparedBots(event, self.listener.warn, "--against")
        self._opponents = others.find_opponents(settings.against)
        # All four roles play from the bot's one copy and build.
        roles = [structs.replace(self.bot, name=f"{self.bot.name} ({role})") for role in ROLES]
        self.events = [Event(event, [*roles, *self._opponents, *others.fillers(settings.filler)])]
        self.name_after_bot("tune", out)
        matches_in_pair = Roles("", "", [each.name for each in self._opponents]).matches_in_pair
        self._pairs = settings.games // matches_in_pair
        if self._pairs < (fewest := fewest_pairs(len(self.ranges))):
            raise InputError(
                f"{settings.games:,} games are too few to learn from. These params need --games "
                f"{fewest * matches_in_pair:,} at the very least, and several hundred each to end near their best."
            )

    def prepare_folder(self, *, fresh: bool) -> None:
        self.earlier_plan("tuning")

    def schedules(self, runner: Runner) -> list[Schedule]:
        (event,), settings = self.events, self._settings
        start, shares_processes = self._examine(VariedBot(event, runner))
        seats = runner.seats(event)
        if shares_processes:
            seats[: len(ROLES)] = [
                structs.replace(seat, process_group=seat.version) for seat in seats[: len(ROLES)]
            ]
        seed = hash_number("tune", event.settings.seed)
        terms = SearchTerms(self.ranges, start, self._pairs, settings.batch, seed, len(self._opponents))
        self._format = TuningFormat(event.format_setup(), terms)
        return [Schedule(event, seats, self._format, tuning=PlannedTuning(settings.bot, terms))]

    def _examine(self, bot: VariedBot) -> tuple[Params, bool]:
        """Find the start, and whether one process may play under many params."""
        given, name = self.bot.params, self._settings.bot
        # A bot may need a value for each param before it can say which it takes.
        greeting = bot.greet(guess := start_values(name, self.ranges, given, None))
        if greeting.fault:
            greeting = bot.greet({}) if guess.keys() - given.keys() else greeting
        if fault := greeting.fault:
            raise InputError(f"{name} does not start with {assignments(guess)}. {describe_fault(fault)}")
        start = start_values(name, self.ranges, given, greeting.params)
        if not greeting.offers_reuse:
            return start, False
        takes_params = bot.takes_new_params(self.ranges)
        if takes_params is False:
            self.listener.warn(
                f"{name} plays differently in a reused process, and may hold on to its first params. "
                "So each candidate gets new processes, which is slower. Read the params anew in each match."
            )
        elif takes_params is None and not greeting.rereads_params:
            self.listener.note(
                f"It cannot be shown that {name} takes new params in a reused process, so each candidate gets "
                'new ones. If it does, add "rereads_params": true to its `ready` to save that time.'
            )
        return start, greeting.rereads_params if takes_params is None else takes_params

    def settle(self, store: StoreWriter) -> None:
        """A tuning that is over has no matches left to play, even if it ended within its budget."""
        plan = store.plan()
        assert plan
        if self._format.search.is_over:
            store.set_plan(Plan(plan.name, [structs.replace(plan.events[0], total=store.current_count())]))

    def conclude(self, *, stopped: bool) -> Tuning:
        with open_results(self.folder) as (store, plan):
            stored = StoredTuning(store, plan.events[0])
        note = self.listener.note if self._progress else lambda _: None
        self.write_report(tuning_page(self.name, stored, PageContext(folder=self.folder)), note)
        if stopped:
            values = assignments(stored.search.best())
            self.listener.note(f"Stopped after {stored.games:,} games, at {values}. Run again to go on.")
        else:
            reused = max(0, stored.games - self.counts.played)
            note(
                f"Played {stored.games - reused:,} matches and reused {reused:,}. Results are in {self.folder}"
            )
        return stored.result()

    def raise_if_broken(self, result: Tuning) -> None:
        if self._format.engine_failed:
            raise ArenaError("the engine failed, and no pair of a tuning may be skipped. Try another --seed.")
        if self._format.search.broke_down:
            causes = [*map(describe_param_fault, result.faults), *result.warnings]
            fix = "Fix the cause, or narrow the ranges. Add --fresh if it lies outside the bots' files."
            raise ArenaError("\n".join([result.message, *causes, fix]))
