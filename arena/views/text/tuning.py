"""A tuning's result in words."""

import json
from collections.abc import Iterator, Mapping
from textwrap import indent
from typing import Any

from arena.analysis.tuning import ParamFault, Spans, Tuning
from arena.config.params import assignments
from arena.system import commands
from arena.views.escaping import printable
from arena.views.text.faults import describe_fault
from arena.views.text.tables import show_table
from arena.views.text.verdict import elo_text, warning_lines
from arena.views.text.wording import count


def show_tuning(result: Tuning, spelling: str, params: Mapping[str, Any]) -> None:
    """`spelling` is the tuned bot as a command line names it, and `params` are all that it sets."""
    rows = [[name, result.start[name], value, remark(result, name)] for name, value in result.params.items()]
    title = f"Tuned {result.bot} ({result.game}) in {count(result.games, 'game')}"
    show_table(title, ["Param", "Start", "Tuned", ""], rows, left=(0, 3))
    paragraphs = [
        *map(describe_param_fault, result.faults),
        *advice(result),
        *warning_lines(result.warnings),
        f"For a command line: {commands.quote(spelling)}\nFor bot.yaml or a tournament: {params_yaml(params)}",
    ]
    for paragraph in paragraphs:
        print(printable(paragraph), end="\n\n")
    print(*lead_lines(result), result.message, sep="\n")


def params_yaml(params: Mapping[str, Any]) -> str:
    return f"params: {json.dumps(params, ensure_ascii=False)}"


def remark(result: Tuning, name: str) -> str:
    return (
        "made no difference"
        if name in result.no_difference
        else "at the edge"
        if name in result.at_edge
        else ""
    )


def advice(result: Tuning) -> Iterator[str]:
    if result.faults and result.faultless:
        yield f"The games without a fault had {spans_text(result.faultless)}."
    if names := result.no_difference:
        yield (
            f"{', '.join(names)} made no difference that these games could measure. "
            "The bot may ignore such a param, or it matters too little for this budget."
        )
    if names := result.at_edge:
        yield f"{', '.join(names)} ended at the edge of the range. The best value may lie beyond, so widen it."


def lead_lines(result: Tuning) -> Iterator[str]:
    if result.test_games:
        lead = elo_text(result.elo, result.elo_low, result.elo_high)
        yield f"Elo over the start, in {count(result.test_games, 'game')} on fresh seeds: {lead}"
    if result.score is not None and result.start_score is not None:
        means = f"Mean score: {result.score:z,.1f}, against {result.start_score:z,.1f} at the start"
        low, high = result.gain_low, result.gain_high
        yield means if low is None else f"{means} (95% interval of the gain {low:+z,.1f} to {high:+z,.1f})"


def spans_text(spans: Spans) -> str:
    return ", ".join(
        f"{name}={low}" if low == high else f"{name} from {low} to {high}"
        for name, (low, high) in spans.items()
    )


def describe_param_fault(fault: ParamFault) -> str:
    lines = [f"A {fault.status} fault in {count(fault.count, 'game')}, with {spans_text(fault.spans)}."]
    lines.append(f"  The first, in match {fault.match}, had {assignments(fault.params)}:")
    return "\n".join([*lines, indent(describe_fault(fault.fault), "  ")])
