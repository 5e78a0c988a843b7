"""A regression test's result as JSON, as JUnit XML and as Markdown."""

import json
import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from msgspec import Struct, to_builtins

from arena.analysis.verdict import Regression
from arena.textfile import OUTPUT_MARK
from arena.views.escaping import markdown_text, printable
from arena.views.text.verdict import elo_text, findings, summary_lines, warning_lines

# An undecided test is reported as an error, because CI servers count a skipped test as a pass.
_ELEMENTS = {"FAIL": "failure", "INCONCLUSIVE": "error"}


def as_json(result: Struct) -> str:
    return json.dumps({"about": OUTPUT_MARK, **to_builtins(result)}, indent=2, ensure_ascii=False) + "\n"


def as_junit(result: Regression) -> str:
    """Return a report with one test case for each old version."""
    verdicts = Counter(baseline.verdict for baseline in result.baselines)
    totals = {
        "tests": str(verdicts.total()),
        "failures": str(verdicts["FAIL"]),
        "errors": str(verdicts["INCONCLUSIVE"]),
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, name=f"arena regress {result.game}", skipped="0")
    for baseline in result.baselines:
        name = f"{result.bot} against {baseline.against} ({result.mode})"
        case = SubElement(suite, "testcase", classname=f"arena.{result.game}", name=_xml_text(name))
        details = _xml_text("\n\n".join(["\n".join(summary_lines(baseline)), *findings(baseline)]))
        if tag := _ELEMENTS.get(baseline.verdict):
            SubElement(case, tag, type=baseline.verdict, message=_xml_text(baseline.message)).text = details
        else:
            SubElement(case, "system-out").text = details
        if result.warnings:  # Many CI servers show only what is inside a test case.
            SubElement(case, "system-err").text = _xml_text("\n".join(warning_lines(result.warnings)))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {OUTPUT_MARK} -->\n{tostring(root, "unicode")}\n'


def as_markdown(result: Regression) -> str:
    """Names and bots' output are set as code, the only place where GitHub makes no links and no emoji."""
    lines = [
        f"<!-- {OUTPUT_MARK} -->",
        f"## {result.verdict}: {_code(result.bot)} ({markdown_text(result.game)}, {result.mode})",
        "",
        "| Against | Verdict | Reason | Elo | Pairs | W-D-L |",
        "|---|---|---|---|--:|--:|",
    ]
    for each in result.baselines:
        elo = elo_text(each.elo, each.elo_low, each.elo_high)
        cells = [_code(each.against).replace("|", r"\|"), each.verdict, each.reason, elo, f"{each.pairs:,}"]
        lines.append(f"| {' | '.join(cells)} | {each.wins}-{each.draws}-{each.losses} |")
    if result.warnings:
        lines += ["", "### Warnings", "", *(f"- {_code(text)}" for text in result.warnings)]
    for each in result.baselines:
        message, *figures = summary_lines(each)
        lines += ["", f"### {each.verdict} against {_code(each.against)}", "", markdown_text(message)]
        if figures:
            details = printable("\n\n".join(["\n".join(figures), *findings(each)]))
            lines += ["", fence := _backticks(details) + "``", details, fence]
    return "\n".join(lines) + "\n\n"


def _code(text: str) -> str:
    return f"{_backticks(text)} {' '.join(printable(text).split())} {_backticks(text)}"


def _backticks(text: str) -> str:
    """A run of backticks that is longer than any in the text."""
    return max(re.findall("`+", printable(text)), key=len, default="") + "`"


def _xml_text(text: str) -> str:
    return printable(text).replace("\ufffe", "?").replace("\uffff", "?")
