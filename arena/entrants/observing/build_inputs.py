"""Finds the files outside a bot's copy that its build read, such as headers at a full path."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from arena import system
from arena.entrants.observing.log import Kind, ObservationLog
from arena.entrants.sources import is_clutter
from arena.match.spec import Program
from arena.pathnames import decode_names

_WORD_OF_A_MAKE_RULE = re.compile(r"(?:\\ |\S)+")


class BuildObserver:
    def __init__(self, copy: Path) -> None:
        self._copy, self._log, self._headers = copy, ObservationLog(copy), copy.with_suffix(".d")
        self._headers.write_text("")

    def attach(self, program: Program) -> Program:
        """The same build, in which Python, Clang and GCC list what they read."""
        program = self._log.attach(program)
        added = {"CC_PRINT_HEADERS": "1", "CC_PRINT_HEADERS_FILE": str(self._headers)}
        if " " not in str(self._headers):  # GCC would end the name at a space.
            added["DEPENDENCIES_OUTPUT"] = str(self._headers)
        return structs.replace(program, environment=added | program.environment)

    def inputs(self) -> list[str]:
        facts = set(self._log.all_facts())
        read = {name for kind, name in facts if kind == Kind.READ}.union(self._named_in_rules())
        names = read - {name for kind, name in facts if kind == Kind.WROTE}
        return sorted({os.path.normpath(name) for name in names if self._is_users_file(Path(name))})

    def _named_in_rules(self) -> Iterator[str]:
        # CMake, Cargo and many Makefiles have the compiler write such lists of their own.
        for file in filter(os.path.isfile, [self._headers, *self._copy.rglob("*.d")]):
            for line in decode_names(file.read_bytes()).splitlines():
                yield line  # Clang gives one name a line, with its spaces as they are.
                yield from (word.replace("\\ ", " ") for word in _WORD_OF_A_MAKE_RULE.findall(line))

    def _is_users_file(self, path: Path) -> bool:
        return (
            path.is_absolute()
            and os.path.isfile(path)
            and not path.is_relative_to(self._copy.parent)
            and not system.files.is_in_system_folder(path)
            and not any(map(is_clutter, path.parts))
        )
