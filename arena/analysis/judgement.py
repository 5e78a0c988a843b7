"""Decides a regression test's verdict, and gives its cause in words."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from arena.analysis.bot_stats import fault_and_turn
from arena.analysis.regression_test import RegressionTest
from arena.registry import RANDOM_MAP
from arena.stats.sequential import MAX_REPEATS

Verdict: TypeAlias = Literal["PASS", "FAIL", "INCONCLUSIVE"]
UNFINISHED = "unfinished"

_SIGMAS = 3
"""A fault that both versions have is new if its counts differ by this many standard deviations."""
_REMARKABLE_FAULTS = 0.1
"""The share of its matches in which another bot's faults get a warning."""
_FIX = "Fix the cause, and add --fresh if it lies outside the bots' files."
_VARY_BY_MAPS, _VARY_BY_SEED = "leave out --map, or add maps", "have the game draw it from the seed"
_NO_COMPARISON = {
    "both faulted": f"Both versions had a fault in nearly every pair, so nothing was compared. {_FIX}",
    "old faulted": f"The old version cannot play: it keeps having faults, so beating it shows nothing. {_FIX}",
    "opponents faulted": f"The opponents had faults in nearly every pair, so nothing was compared. {_FIX}",
}
_UNDECIDED = {
    "one-sided": "Each opponent won all its games or lost them all. Choose opponents nearer the bot's strength.",
    "max pairs": "No bound was reached. Run again with a higher --max-pairs to go on.",
    "max time": "The time ran out. Run again to go on.",
    UNFINISHED: "The test is unfinished. Run again to go on.",
}


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str
    message: str

    @property
    def measures_a_lead(self) -> bool:
        return self.reason not in (*_NO_COMPARISON, "one-sided", "borrowed")


def judge(test: RegressionTest) -> Judgement:
    terms, judgement = test.terms, _by_results(test)
    if judgement.reason in (*_NO_COMPARISON, UNFINISHED):
        return judgement
    if terms.fail_on_new_fault and judgement.verdict != "FAIL" and (faults := _new_fault(test)):
        judgement = Judgement("FAIL", "new fault", f"The new version has {faults}.")
    # If the versions play alike, any change lies in what they share.
    alike = test.same_play and judgement.reason in ("identical", "upper bound", "lower bound")
    if terms.flaw and (alike or judgement.verdict == "PASS"):
        return Judgement("INCONCLUSIVE", "borrowed", terms.flaw)
    if terms.shared and alike:
        message = (
            f"The versions can differ only in {terms.shared}, which git does not keep and which may have changed. "
            "Commit it (`git add -f`), or keep a copy of the old bot and name that with --against."
        )
        return Judgement("INCONCLUSIVE", "borrowed", message)
    remarks = () if judgement.reason in ("new faulted", "new fault", "one-sided") else _remarks(test)
    return judgement._replace(message=" ".join([judgement.message, *remarks]))


def _by_results(test: RegressionTest) -> Judgement:
    sprt, (elo0, elo1) = test.sprt, test.terms.elo
    if test.identical:
        message = "The two versions are identical, so there is nothing to compare."
        return Judgement("FAIL" if test.terms.mode == "improvement" else "PASS", "identical", message)
    reason = test.stop or test.terms.halt or UNFINISHED
    if test.stop and not test.sides[test.new.name].started and reason not in ("both faulted", "old faulted"):
        return Judgement("FAIL", "never started", "The new version failed at start-up in every match.")
    match reason:
        case "new faulted":
            return Judgement("FAIL", reason, "The new version had a fault in nearly every game.")
        case "upper bound":
            stronger = f"The new version is stronger{f' by more than {elo0:g} Elo' if elo0 else ''}."
            return Judgement(
                "PASS", reason, f"A loss of {-elo0:g} Elo is ruled out." if elo0 < 0 else stronger
            )
        case "lower bound":
            weaker = f"The new version is weaker{f' by more than {-elo1:g} Elo' if elo1 else ''}."
            no_gain = f"No gain of {elo1:g} Elo was shown, which does not mean that it is weaker."
            return Judgement("FAIL", reason, no_gain if elo1 > 0 else weaker)
        case "repeats":
            distinct = f"The {2 * sum(sprt.counts):,} distinct games have a score of {sprt.score:.1%}. "
            message = (
                f"The last {MAX_REPEATS} pairs repeated earlier ones move for move. "
                f"{'' if test.roles.opponents else distinct}"
                f"For a verdict, vary the start: {_VARY_BY_SEED if test.plan.maps == [RANDOM_MAP] else _VARY_BY_MAPS}."
            )
        case "engine":
            failed = f"The {'referee' if test.plan.referee else 'engine'} failed in pair {sprt.pairs + 1:,}"
            message = f"{failed}, and no pair may be skipped. Try another --seed."
        case _:
            message = (_NO_COMPARISON | _UNDECIDED)[reason]
    return Judgement("INCONCLUSIVE", reason, message)


def _new_fault(test: RegressionTest) -> str:
    """A kind of fault that the old version never had, or had clearly less often."""
    new, old = (test.sides[bot.name].faults for bot in (test.new, test.old))
    for kind, count in new.most_common():
        if not old[kind] or count - old[kind] > _SIGMAS * math.sqrt(count + old[kind]):
            return (
                f"a new fault: a kind of {kind[0]} in {count:,} of its matches, against {old[kind] or 'none'}"
            )
    return ""


def _remarks(test: RegressionTest) -> Iterator[str]:
    outcomes, counts, new = test.outcomes, test.sprt.counts, test.sides[test.new.name]
    if not (games := outcomes.total()):
        return
    if test.same_play and new.started and test.knows_moves:
        yield "The versions showed identical play: the same moves in every game."
    elif outcomes[1] == games:
        yield "Every game was drawn: this game does not separate the bots."
    elif counts[len(counts) // 2] == sum(counts):
        yield "Every pair was shared evenly: this game does not separate the bots."
    elif outcomes[2] == games:
        yield "It won every game, so its lead has a lower bound only."
    elif outcomes[0] == games:
        crashes = new.by_status().get("crash")
        cause = f", with {crashes:,} crashes" if crashes else ""
        yield f"It lost every game{cause}, so its lead has an upper bound only."


def warnings_about(test: RegressionTest, judgement: Judgement) -> Iterator[str]:
    """What weakens a test's result. These may quote a bot's output."""
    if test.terms.flaw and judgement.verdict == "FAIL":
        yield test.terms.flaw
    if test.terms.shared and judgement.reason != "borrowed":
        yield (
            f"{test.new.name} and {test.old.name} both play with today's {test.terms.shared}, "
            "so a change in that is not tested."
        )
    if not test.knows_moves and max(test.sprt.counts) == sum(test.sprt.counts) > 1:
        yield (
            f"Every pair against {test.old.name} ended alike, and the referee prints no `moves`. If its seeds do not "
            "change the game, they were one pair repeated, and the verdict holds for that start alone."
        )
    if test.left_out:
        yield (
            f"{test.left_out:,} of the {test.sprt.pairs:,} pairs against {test.old.name} are left out, "
            "since faults decided them on both sides."
        )
    for name, side in test.sides.items():
        faults, is_at_issue = side.faults.total(), name != test.new.name or judgement.reason == "both faulted"
        if is_at_issue and faults > _REMARKABLE_FAULTS * side.matches:
            fault = side.examples[side.faults.most_common(1)[0][0]].fault
            how = (
                f"had a fault in {faults:,} of its {side.matches:,} matches"
                if side.started
                else "never started"
            )
            yield f"{name} {how}: {fault_and_turn(fault)}: {fault.message}"
