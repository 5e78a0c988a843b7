"""Fills in the placeholders of a referee's command, and the params in a bot's."""

import re
import shlex  # noqa: TID251 - A command may name sh on any system.
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

import msgspec

from arena.system import commands

PLACEHOLDER = re.compile(r"\{(?:(?P<once>seed|replay)|(?P<kind>bot|path)(?P<seat>s|[1-9][0-9]{0,3}))\}")
PARAM = re.compile(r"\{params\.([^{}\s]+)\}")
_SHELLS = {
    r"(ba|da|z)?sh( -\w+)* -\w*c": shlex.quote,
    r"cmd( .*)? /c( .*)?": commands.quote_for_shell,
    r"(powershell|pwsh)( .*)? -c(ommand)?( .*)?": commands.quote,
}
"""After words such as these, a shell reads the next one, in which text must be quoted in that shell's way."""


def kinds_in(command: Sequence[str]) -> set[str]:
    """Say whether a command takes each seat's `bot`, its `path`, or both."""
    return {found["kind"] for word in command for found in PLACEHOLDER.finditer(word) if found["kind"]}


def referee_command(
    command: Sequence[str], values: Mapping[str, str], by_seat: Mapping[str, Sequence[str]]
) -> list[str]:
    """`values` has the seed and the replay, and `by_seat` has each kind in the command."""
    seats = min(map(len, by_seat.values()))
    filled: list[str] = []
    for at, (before, word) in enumerate(zip(["", *command], command, strict=False)):
        quote = _quoting_after(command[:at])
        named = [found["seat"] for found in PLACEHOLDER.finditer(word) if found["seat"]]
        if len(word.split()) > 1:  # A word with spaces is a whole command line, whoever runs it.
            filled.append(_fill(word, values, by_seat, range(seats), quote or commands.quote_for_shell))
        elif "s" in named:
            filled += (_fill(word, values, by_seat, [seat], quote or str) for seat in range(seats))
        elif all(int(seat) <= seats for seat in named):
            filled.append(_fill(word, values, by_seat, (), quote or str))
        elif before.startswith("-") and not word.startswith("-") and not PLACEHOLDER.search(before):
            filled.pop()  # With two seats, all of `-p3 {bot3}` is left out.
    return filled


def _quoting_after(words: Sequence[str]) -> Callable[[str], str] | None:
    """Return how to quote text in the word that follows these, if a shell reads that word."""
    if not words:
        return None
    start = " ".join([PureWindowsPath(words[0]).stem, *words[1:]]).lower()
    return next((quote for shell, quote in _SHELLS.items() if re.fullmatch(shell, start, re.DOTALL)), None)


def _fill(
    word: str,
    values: Mapping[str, str],
    by_seat: Mapping[str, Sequence[str]],
    seats: Sequence[int],
    quote: Callable[[str], str],
) -> str:
    """A plural placeholder stands for these `seats`."""

    def value(found: re.Match[str]) -> str:
        if found["once"]:
            return values[found["once"]]
        wanted = seats if found["seat"] == "s" else [int(found["seat"]) - 1]
        texts = [text for seat, text in enumerate(by_seat[found["kind"]]) if seat in wanted]
        return " ".join(map(quote, texts))

    return PLACEHOLDER.sub(value, word)


def missing_params(command: Sequence[str], params: Mapping[str, Any]) -> list[str]:
    return [name for word in command for name in PARAM.findall(word) if name not in params]


def bot_command(command: Sequence[str], params: Mapping[str, Any]) -> list[str]:
    def value(quote: Callable[[str], str], found: re.Match[str]) -> str:
        param = params[found[1]]
        return quote(param if isinstance(param, str) else msgspec.json.encode(param).decode())

    return [
        PARAM.sub(partial(value, _quoting_after(command[:at]) or str), word)
        for at, word in enumerate(command)
    ]
