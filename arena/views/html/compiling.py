"""Jinja's set-up. Compiled templates are cached, because compiling takes a sixth of a run that plays nothing."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from arena.entrants.cache import cache_folder
from arena.errors import ArenaError
from arena.hashing import hash_text

_OPTIONS: dict[str, Any] = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True}


class _Cache(jinja2.FileSystemBytecodeCache):
    """A cache that ignores a damaged file or a full disk, so that the page is still made."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def make_environment(templates: Path) -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(templates)
    environment = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, **_OPTIONS)
    with suppress(OSError, ArenaError):
        # Jinja notices a change of a template or of Python, but not of its own version or options.
        names = f"{hash_text(jinja2.__version__, _OPTIONS)}-%s"
        environment.bytecode_cache = _Cache(str(cache_folder("templates")), names)
    return environment
