"""Tunes a bot's params within a budget of matches, and tests the result against the start."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs

from arena.analysis.tuning import StoredTuning, Tuning
from arena.api.comparison_run import ComparisonRun, Text
from arena.config.params import assignments
from arena.config.params_file import ParamsFile
from arena.config.referee import outside_game
from arena.config.tuning import DEFAULT_BATCH, DEFAULT_GAMES, TuningSettings, start_values
from arena.diagnose.reuse import Greeting
from arena.entrants.compared import ComparedBots
from arena.entrants.events import Event, find_bot
from arena.entrants.finding import Entrant
from arena.entrants.sources import BOT_FILE
from arena.errors import ArenaError, InputError
from arena.formats.comparison import pair_size
from arena.formats.search import ROLES, Budget, fewest_pairs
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

_FEWEST_BATCHES = 20
_UNASKED = Greeting("", None, b"null", offers_reuse=False, rereads_params=False)
"""An outside referee's bots cannot be asked for their params, and get a new process for each match."""


def tune(
    game: str,
    bot: Text,
    *,
    params: Mapping[str, Sequence[float | str] | str],
    games: int = DEFAULT_GAMES,
    against: Text | Sequence[Text] | None = None,
    batch: int = DEFAULT_BATCH,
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
    protocol: str | None = None,
    framework: Text | None = None,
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
    arguments |= {"protocol": protocol, "framework": framework}
    arguments["limits"] = {"turn_ms": turn_ms, "bank_ms": bank_ms}
    run = _TuningRun(TuningSettings.read(arguments), out, progress)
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
    if bot.entry.params:
        raise InputError(
            f"--write would replace params that were never tested, since the tuning starts from "
            f"{assignments(bot.entry.params)}. Put those into {BOT_FILE}, or leave out --write."
        )
    file = ParamsFile(Path(folder, BOT_FILE))
    file.edited(dict.fromkeys(names, 0))  # A file that cannot be edited is refused before the first match.
    return file


class _TuningRun(ComparisonRun[Tuning]):
    def __init__(self, settings: TuningSettings, out: Text | None, progress: bool) -> None:
        self._settings, self.progress, self.ranges = settings, progress, settings.ranges()
        self.listener = TuningProgress(progress=progress, rerun="run the same command again")
        event = settings.event()
        event = replace(event, name=event.game, seed=settings.seed or 0)
        (self.bot,) = Event(event, [find_bot(settings.bot, event, self.listener.warn)]).entrants
        others = ComparedBots(event, self.listener.warn, "--against")
        self._opponents = others.find_opponents(settings.against)
        # All four roles play from the bot's one copy and build.
        params = self.bot.params
        if outside_game(event.game):  # Its command may need a value for each tuned param.
            params = start_values(settings.bot, self.ranges, params, None) | params
        roles = [structs.replace(self.bot, name=f"{self.bot.name} ({role})", params=params) for role in ROLES]
        self.events = [Event(event, [*roles, *self._opponents, *others.fillers(settings.filler)])]
        self.name_after_bot("tune", out)
        matches_in_pair = pair_size(len(self._opponents))
        self._pairs = settings.games // matches_in_pair
        self._check_budget(matches_in_pair)

    def _check_budget(self, matches_in_pair: int) -> None:
        settings, trials = self._settings, Budget.of(self._pairs).trials
        if self._pairs < (fewest := fewest_pairs(len(self.ranges))):
            raise InputError(
                f"{settings.games:,} games are too few to learn from. These params need --games "
                f"{fewest * matches_in_pair:,} at the very least, and several hundred each to end near their best."
            )
        if settings.batch > (largest := max(DEFAULT_BATCH, trials // _FEWEST_BATCHES)):
            advice = (
                f"--batch {settings.batch:,} leaves too few steps to learn from in {settings.games:,} games. "
                f"Lower it to {largest:,}, or raise --games."
            )
            if settings.batch >= trials:
                raise InputError(advice)
            self.listener.warn(advice)

    def prepare_folder(self, *, fresh: bool) -> None:
        self.earlier_plan("tuning")

    def schedules(self, runner: Runner) -> list[Schedule]:
        (event,), settings = self.events, self._settings
        bot = VariedBot(event, runner)
        greeting = _UNASKED if event.referee else self._greet(bot)
        declared = {} if greeting.params is None and self.bot.entry.is_builtin else greeting.params
        start = start_values(settings.bot, self.ranges, self.bot.params, declared)
        guessed = [name for name in start if {**(declared or {}), **self.bot.params}.get(name) is None]
        seats = runner.seats(event)
        if greeting.offers_reuse and self._takes_new_params(bot, start, greeting):
            # The check is only a sample, so the result and the start still get processes of their own.
            seats[:2] = [structs.replace(seat, reuse_group=seat.version) for seat in seats[:2]]
        seed = hash_number("tune", event.settings.seed)
        terms = SearchTerms(self.ranges, start, self._pairs, settings.batch, seed, len(self._opponents))
        self._format = TuningFormat(event.format_setup(), terms)
        tuning = PlannedTuning(settings.bot, terms, guessed)
        return [Schedule(event, seats, self._format, tuning=tuning, referee=runner.bots.referee(event))]

    def _greet(self, bot: VariedBot) -> Greeting:
        given, name = self.bot.params, self._settings.bot
        # A bot may need a value for each param before it can say which it takes.
        greeting = bot.greet(guess := start_values(name, self.ranges, given, None))
        if greeting.fault and guess.keys() - given.keys():
            greeting = bot.greet({})
        if fault := greeting.fault:
            raise InputError(f"{name} does not start with {assignments(guess)}. {describe_fault(fault)}")
        return greeting

    def _takes_new_params(self, bot: VariedBot, start: Params, greeting: Greeting) -> bool:
        name, finding = self._settings.bot, bot.check_reuse(self.ranges, start, self._settings.games)
        unproven = f"It cannot be shown that {name} takes new params in a reused process"
        if finding == "holds":
            self.listener.warn(
                f"{name} plays differently in a reused process, and may hold on to its first params. "
                "So each candidate gets new processes, which is slower. Read the params anew in each match."
            )
        elif finding == "faulted":
            self.listener.note(f"{unproven}, since it had faults. So each candidate gets new ones.")
        elif finding == "takes" or greeting.rereads_params:
            return True
        else:
            self.listener.note(
                f"{unproven}, so each candidate gets new ones. "
                'If it does, add "rereads_params": true to its `ready` to save that time.'
            )
        return False

    def settle(self, store: StoreWriter) -> None:
        """Name the params that were tested. No matches are left, even if the tuning ended within its budget."""
        plan, search = store.plan(), self._format.search
        assert plan
        if search.is_over:
            tested, (event,) = search.params_in(search.budget.trials), plan.events
            bots = [structs.replace(bot, params=bot.params | tested.get(bot.name, {})) for bot in event.bots]
            store.set_plan(Plan(plan.name, [structs.replace(event, total=store.current_count(), bots=bots)]))

    def conclude(self, *, stopped: bool) -> Tuning:
        with open_results(self.folder) as (store, plan):
            stored = StoredTuning(store, plan.events[0])
        self.write_report(tuning_page(self.name, stored, PageContext(folder=self.folder)))
        if stopped:
            values = assignments(stored.search.best())
            self.listener.note(f"Stopped after {stored.games:,} games, at {values}. Run again to go on.")
        else:
            self.report_counts(stored.games)
        return stored.result

    def raise_if_broken(self, result: Tuning) -> None:
        if self._format.engine_failed:
            raise ArenaError("the engine failed, and no pair of a tuning may be skipped. Try another --seed.")
        if self._format.search.broke_down:
            causes = [*map(describe_param_fault, result.faults), *result.warnings]
            fix = "Fix the cause, or narrow the ranges. Add --fresh if it lies outside the bots' files."
            raise ArenaError("\n".join([result.message, *causes, fix]))
