"""A regression test's result as JSON and as JUnit XML."""

import json
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from msgspec import to_builtins

from arena.analysis.verdict import Regression
from arena.entrants.sources import OUTPUT_MARK
from arena.views.escaping import printable
from arena.views.text.verdict import findings, summary_lines

# An undecided test is reported as an error, because CI servers count a skipped test as a pass.
_ELEMENTS = {"FAIL": "failure", "INCONCLUSIVE": "error"}


def as_json(result: Regression) -> str:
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
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {OUTPUT_MARK} -->\n{tostring(root, "unicode")}\n'


def _xml_text(text: str) -> str:
    return printable(text).replace("\ufffe", "?").replace("\uffff", "?")
