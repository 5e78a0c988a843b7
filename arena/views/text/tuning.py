"""A tuning's result in words."""

import json
import shlex
from collections.abc import Iterator, Mapping
from textwrap import indent

from arena.analysis.tuning import ParamFault, Tuning
from arena.config.names import assignments
from arena.views.escaping import printable
from arena.views.text.faults import describe_fault
from arena.views.text.tables import show_table
from arena.views.text.verdict import elo_text, warning_lines
from arena.views.text.wording import count


def show_tuning(result: Tuning, spelling: str) -> None:
    """`spelling` is the tuned bot as a command line names it."""
    rows = [[name, result.start[name], value, remark(result, name)] for name, value in result.params.items()]
    title = f"Tuned {result.bot} ({result.game}) in {count(result.games, 'game')}"
    show_table(title, ["Param", "Start", "Tuned", ""], rows, left=(0, 3))
    paragraphs = [
        *map(describe_param_fault, result.faults),
        *advice(result),
        *warning_lines(result.warnings),
        f"For a command line: {shlex.quote(spelling)}\nFor bot.yaml or a tournament: {params_yaml(result.params)}",
    ]
    for paragraph in paragraphs:
        print(printable(paragraph), end="\n\n")
    print(*lead_lines(result), result.message, sep="\n")


def params_yaml(params: Mapping[str, float]) -> str:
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
        yield f"Mean score: {result.score:z,.1f}, against {result.start_score:z,.1f} at the start"


def fault_values(fault: ParamFault) -> str:
    return ", ".join(
        f"{name}={low}" if low == fault.highest[name] else f"{name} from {low} to {fault.highest[name]}"
        for name, low in fault.lowest.items()
    )


def describe_param_fault(fault: ParamFault) -> str:
    lines = [f"A {fault.status} fault in {count(fault.count, 'game')}, with {fault_values(fault)}."]
    lines.append(f"  The first, in match {fault.match}, had {assignments(fault.params)}:")
    return "\n".join([*lines, indent(describe_fault(fault.fault), "  ")])
