"""Compiles the templates, and keeps the code between runs. Compiling takes longer than a small run's tables."""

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
    """A damaged file or a full disk costs time, but no page."""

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
        # Jinja compares a template's text and Python's version, but neither its own nor the options.
        names = f"{hash_text(jinja2.__version__, _OPTIONS)}-%s"
        environment.bytecode_cache = _Cache(str(cache_folder("templates")), names)
    return environment
