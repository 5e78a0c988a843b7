"""A bot's commands run without a shell. This finds what in them was meant for one."""

import json
import re
from collections.abc import Sequence

from arena.config.settings import Command
from arena.errors import InputError
from arena.system import commands

_OPERATOR = re.compile(r"&&|\|\||[|;&<]|\d?>>?")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*", re.DOTALL)
_BUILT_IN = ("cd", "pushd", "export", "source", ".", "exec", "eval", "set", "unset", "ulimit", "umask")
_SURE = re.compile(r"[|;&<>`]|(?<!\w)\$[\w{(]")
_POSSIBLE = re.compile(rf"{_SURE.pattern}|\$|%\w+%|[*?]|(^|=)~|^\(")
"""A program may read these itself, as Java does with `-cp lib/*`."""
_QUOTED = re.compile(r"""\\.|'[^']*'|"((?:\\.|[^"\\])*)\"""", re.DOTALL)
_TAKES_CODE = re.compile(r"-[a-z]*c|-e|--eval|/[cC]|-[cC]ommand")


def refuse_shell_syntax(command: Command, words: Sequence[str], key: str) -> None:
    """Refuse a command that cannot work. `words` are its words."""
    found = [words[0]] if words[0] in _BUILT_IN or _ASSIGNMENT.fullmatch(words[0]) else []
    if isinstance(command, str):
        found += filter(_OPERATOR.fullmatch, _QUOTED.sub("quoted", command).split())
    if found:
        raise InputError(
            f"`{key}` runs without a shell, which {found[0]!r:.60} needs. {_fix(command, key, found[0])}"
        )


def shell_advice(command: Command | None, key: str, *, only_if_sure: bool = False) -> str:
    """Advice on a command that can start, but that holds what a shell would read. It is empty if there is none."""
    if not command or (only_if_sure and not isinstance(command, str)):
        return ""
    if found := next(filter((_SURE if only_if_sure else _POSSIBLE).search, _exposed_words(command)), ""):
        return f"`{key}` runs without a shell, so {found!r:.60} is plain text. {_fix(command, key, found)}"
    if not only_if_sure and isinstance(command, str) and "\n" in command.strip():
        return f"`{key}` runs without a shell, so its lines make one command. {_fix(command, key, '')}"
    return ""


def _exposed_words(command: Command) -> list[str]:
    """The words without what is quoted, or is code for the program, as after `sh -c`."""
    has_code = any(map(_TAKES_CODE.fullmatch, command.split() if isinstance(command, str) else command))
    if not isinstance(command, str):
        return [] if has_code else command
    # A shell fills in variables even between double quotes.
    return _QUOTED.sub(lambda part: "" if has_code else _variable(part[1] or ""), command).split()


def _variable(text: str) -> str:
    return found[0] if (found := re.search(r"\$[\w{(]\S*", text)) else ""


def _fix(command: Command, key: str, word: str) -> str:
    text = command.strip() if isinstance(command, str) else " ".join(command)
    use_a_shell = f"write {key}: [{', '.join(commands.SHELL)}, {_as_yaml(text)}], or put it into a script."
    if _ASSIGNMENT.fullmatch(word) or word == "export":
        return f"Set variables under `env:`, as NAME: VALUE. For a shell, {use_a_shell}"
    return f"For a shell, {use_a_shell}"


def _as_yaml(text: str) -> str:
    return json.dumps(text if len(text) <= 300 else "...", ensure_ascii=False)
