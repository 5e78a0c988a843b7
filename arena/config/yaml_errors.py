"""Explains why a file is not valid YAML. The parser often notices a mistake only on a later line."""

import re
from pathlib import Path

import yaml

from arena.errors import InputError

_COMMON_MISTAKES = {
    r"^[ -]*[^\S \t]|^[ -]*\w+:[^\S \t]": "holds a no-break space or the like. Retype its spaces.",
    r"^[ -]*[A-Za-z_]{2,}:[^\s/]": "has no space after its colon. Write `key: value`.",
}


def explain_yaml(error: yaml.MarkedYAMLError, text: str, path: Path) -> InputError:
    mark = error.problem_mark or error.context_mark
    line = mark.line + 1 if mark else None
    if "another document" in str(error.problem):
        return InputError("starts a second YAML document. Remove the `---`.", file=path, line=line)
    if "escape" in str(error.problem):
        fix = "Put a path into single quotes, or write it with /."
        return InputError(
            f"is not valid YAML: in double quotes, a backslash begins an escape. {fix}", file=path, line=line
        )
    lines = text.split("\n")[:line]
    before = [number for number, each in enumerate(lines, 1) if each.strip(" ")[:1] not in ("", "#")]
    for number in before[-2:]:
        for pattern, advice in _COMMON_MISTAKES.items():
            if re.match(pattern, lines[number - 1]):
                return InputError(f"is not valid YAML: this line {advice}", file=path, line=number)
    began = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
    fix = (
        "Replace each tab by spaces."
        if repr("\t") in str(error.problem)
        else "Indent with spaces, close each bracket, and quote text that begins with * or holds a colon."
    )
    return InputError(f"is not valid YAML: {error.problem}{began}. {fix}", file=path, line=line)
