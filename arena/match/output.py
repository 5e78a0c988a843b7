"""Cuts a bot's stdout into replies and stray prints, and keeps the end of its log."""

import re
from collections.abc import Callable

from arena.match.protocol import MAX_LINE_BYTES, MAX_NESTING, Awaited, ReplyT

LOG_BYTES = 16 << 10
_RECENT_BYTES = 2 << 10
_NEWLINE = ord("\n")
_ERROR_LINE = re.compile(r"(?!\s).*(Error|Exception|error|panicked|fatal).*")
_HINTS = {
    "No module named(?!.*`requirements`)": " (List a package under `requirements`, or your own file under `files`.)",
    "No such file|Cannot find module|ENOENT|NoSuchFile|FileNotFound": (
        " (A bot plays from a copy of its files. If one is missing there, list it under `files`.)"
    ),
}
_FLAWS = {
    rb"[:,[]\s*(NaN|-?Infinity)\s*[],}]": " NaN and Infinity are not JSON.",
    rb"\{'": " Write it with a JSON library, such as Python's json.dumps.",
    rb"[]}]{%d}" % MAX_NESTING: f" It may be nested {MAX_NESTING} deep at most.",
    rb"\n\}\s*$": " It must not be indented over several lines.",
    rb"(?i)(?<!\\ud[89ab]..)\\ud[c-f]|\\ud[89ab]..(?!\\ud[c-f])": " Half a surrogate pair is no text.",
}
"""Each pattern finds a reason why a line that was meant as a reply is not valid."""


class BotOutput:
    """This holds one process's output during one match."""

    def __init__(self) -> None:
        self.on_log: Callable[[bytes], None] | None = None
        """If set, it is called with each piece of the log as that arrives."""
        self._log = b""
        self._partial = b""
        self._partial_is_stray = False
        self._is_clean = True  # Nothing has come since the last reply.
        self._follows_a_match = False
        self._recent_strays = b""
        self.last_reply = b""
        self.first_stray = ""
        self._reply_before_strays = b""

    def find_reply(self, data: bytes, awaited: Awaited[ReplyT] | None) -> ReplyT | None:
        """Take in stdout data, and return the first reply in it. All else that came with it is stray."""
        # Usually the data is one whole line.
        if self._is_clean and awaited and data.find(_NEWLINE) == len(data) - 1:
            reply = awaited.parse(data)
            if reply is not None:
                self.last_reply = data
                return reply
        reply = self._find_among_lines(data, awaited)
        self._is_clean = not (self._partial or self._partial_is_stray or self._recent_strays)
        return reply

    def _find_among_lines(self, data: bytes, awaited: Awaited[ReplyT] | None) -> ReplyT | None:
        if not self.first_stray:
            self._reply_before_strays = self.last_reply
        data = self._partial + data
        # Data without a brace holds no reply, so a flood of such lines need not be split.
        *lines, self._partial = data.split(b"\n") if b"{" in data else data.rsplit(b"\n", 1)
        reply = None
        if awaited:
            for index in range(self._partial_is_stray, len(lines)):
                line = lines[index]
                if self._follows_a_match and not self.last_reply and awaited.parse(line) is None:
                    # Half a line from the last match may have come after `forget_stdout`, and precede the reply.
                    line = line[line.rfind(b'{"ready"' if b'{"ready"' in line else b"{") :]
                reply = awaited.parse(line) if b"{" in line and len(line) <= MAX_LINE_BYTES else None
                if reply is not None:
                    self.last_reply = lines.pop(index) + b"\n"
                    break
        if lines:
            self._partial_is_stray = False
            self._add_stray(b"\n".join(lines) + b"\n")
        if len(self._partial) > MAX_LINE_BYTES or (reply is not None and self._partial.strip()):
            self._add_stray(self._partial)
            self._partial, self._partial_is_stray = b"", True
        if reply is not None:
            self._recent_strays = b""
        return reply

    def _add_stray(self, data: bytes) -> None:
        if text := data.strip():
            self.first_stray = self.first_stray or as_text(text[:200].partition(b"\n")[0]).strip()
            self._recent_strays = (self._recent_strays + data[-_RECENT_BYTES:])[-_RECENT_BYTES:]
            self.log(data)

    def strayed_only_in_place_of_a_reply(self) -> bool:
        """Say whether there are stray prints, and all of them came after the last reply."""
        return bool(self._recent_strays) and self.last_reply is self._reply_before_strays

    def forget_stdout(self) -> None:
        self._partial, self._partial_is_stray, self._recent_strays = b"", False, b""
        self._follows_a_match = True

    def log(self, data: bytes) -> None:
        self._log = (self._log + data[-LOG_BYTES:])[-LOG_BYTES:]
        if self.on_log:
            self.on_log(data)

    def log_text(self) -> str:
        """Return the end of stderr, with the stray prints among it."""
        return as_text(self._log)

    def likely_cause(self) -> str:
        """Return the line of the log that most likely gives the cause of a crash."""
        lines = self.log_text().strip().splitlines()[-30:]
        # Node and Java print a stack, and more, after the error itself.
        errors = [line for line in lines if _ERROR_LINE.fullmatch(line)]
        cause = "".join((errors or lines)[-1:])[:200]
        return cause + next((hint for sign, hint in _HINTS.items() if re.search(sign, cause)), "")

    def last_error(self) -> str:
        """Return the error that the log ends with, or empty text. Only its stack and Arena's hints may follow it."""
        lines = [
            line
            for line in self.log_text().splitlines()
            if line[:1].strip() and not line.startswith("[arena]")
        ]
        return lines[-1][:200] if lines and _ERROR_LINE.fullmatch(lines[-1]) else ""

    def unanswered_text(self) -> str:
        """Return the end of stdout since the last reply."""
        return as_text((self._recent_strays + self._partial)[-_RECENT_BYTES:])

    def explain_silence(self, example: str) -> str:
        """Say why no reply was found, and how to fix that."""
        if self._partial.strip():
            return "Its last output has no newline: end each reply with one, and flush."
        if self._recent_strays:
            last = as_text(self._recent_strays.strip().rpartition(b"\n")[2][-80:])
            flaws = (words for flaw, words in _FLAWS.items() if re.search(flaw, self._recent_strays))
            return (
                f"It printed {last!r}, but a reply is one line of valid JSON like {example}.{next(flaws, '')}"
            )
        if error := self.last_error():
            return f"Its log ends with {error!r}. Fix that, or else make it faster or raise the limit."
        return "If it did write a reply, flush stdout after the line; else make it faster or raise the limit."


def as_text(data: bytes) -> str:
    return data.decode(errors="replace").replace("\r\n", "\n")
