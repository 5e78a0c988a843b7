"""A regression test's result in words, for the terminal and for CI servers."""

from collections.abc import Iterator
from textwrap import indent

from arena.analysis.verdict import Baseline, Regression, Side
from arena.match.spec import Fault
from arena.views.escaping import printable
from arena.views.text.faults import describe_fault
from arena.views.text.tables import number_text, show_table
from arena.views.text.wording import count

_SHOWN_LOSSES = 10


def show_verdict(result: Regression) -> None:
    for baseline in result.baselines:
        heading = (
            f"{baseline.verdict}: {result.bot} against {baseline.against} ({result.game}, {result.mode})"
        )
        title = "\n".join([heading, *summary_lines(baseline), ""])
        if baseline.pairs:
            rows = [
                [role, side.bot, side.version, faults_text(side), _ms(side.mean_ms), _ms(side.max_ms)]
                for role, side in sides(baseline)
            ]
            show_table(title, ["", "Bot", "Version", "Faults", "Mean ms", "Max ms"], rows, left=range(4))
        else:
            print(printable(title))
        for paragraph in [*findings(baseline), *warning_lines(baseline.warnings)]:
            print(printable(paragraph), end="\n\n")
    if len(result.baselines) > 1:
        agreeing = sum(baseline.verdict == result.verdict for baseline in result.baselines)
        print(f"Verdict: {result.verdict}, against {agreeing} of {len(result.baselines)} old versions.")
    else:
        print(f"Verdict: {result.verdict}")


def sides(baseline: Baseline) -> list[tuple[str, Side]]:
    """The bots of a test, each with its role."""
    return [
        ("new", baseline.new),
        ("old", baseline.old),
        *(("opponent", each) for each in baseline.opponents),
    ]


def warning_lines(warnings: list[str]) -> list[str]:
    return [f"Warning: {text}" for text in warnings]


def summary_lines(baseline: Baseline) -> list[str]:
    if not baseline.pairs:
        return [baseline.message]
    return [
        baseline.message,
        f"Elo difference: {elo_text(baseline.elo, baseline.elo_low, baseline.elo_high)}"
        + ("" if baseline.verdict == "INCONCLUSIVE" else "; indicative, as a stop leans towards its verdict"),
        f"Pairs: {baseline.pairs:,}, W-D-L {baseline.wins}-{baseline.draws}-{baseline.losses}, seed {baseline.seed}",
        f"LLR: {baseline.llr:.2f}, between {baseline.llr_lower:.2f} (for {baseline.elo0:zg} Elo) "
        f"and {baseline.llr_upper:.2f} (for {baseline.elo1:zg} Elo)",
        *(
            f"Score against {each.bot}: new {each.new_score:.1%}, old {each.old_score:.1%}, "
            f"in {count(each.pairs, 'pair')}"
            for each in baseline.opponents
            if each.pairs
        ),
    ]


def elo_text(elo: float | None, low: float | None, high: float | None) -> str:
    if elo is not None and low is not None and high is not None:
        return f"{elo:+z.0f} (95% interval {low:+z.0f} to {high:+z.0f})"
    if low is not None:
        return f"at least {low:+z.0f}"
    return "unknown" if high is None else f"at most {high:+z.0f}"


def faults_text(side: Side) -> str:
    return ", ".join(f"{count:,} {status}" for status, count in side.faults.items()) or "none"


def findings(baseline: Baseline) -> Iterator[str]:
    """Yield paragraphs on where to look: the new faults and, after a FAIL, the seeds that were lost."""
    for each in baseline.new_faults:
        fault = Fault(0, each.status, each.turn, each.message, stderr=each.stderr)
        heading = f"A fault that only the new version has, in {each.count:,} of its matches:"
        yield "\n".join([heading, indent(describe_fault(fault), "  "), f"  {each.command}"])
    if baseline.verdict == "FAIL" and (lost := baseline.lost):
        lines = [
            f"  {loss.command}" + (f"  # {count(loss.turns, 'turn')}" if loss.turns else "")
            for loss in lost[:_SHOWN_LOSSES]
        ]
        if len(lost) > _SHOWN_LOSSES:
            lines.append(f"  and {len(lost) - _SHOWN_LOSSES:,} more, which --json lists")
        is_solo = baseline.wins + baseline.draws + baseline.losses == baseline.pairs
        how = "with the lower score" if is_solo else "from both seats"
        yield "\n".join([f"Seeds that the new version lost {how}, shortest first:", *lines])


def _ms(value: float | None) -> str:
    return number_text(value, ".2f")
