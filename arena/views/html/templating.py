"""The rendering of templates. All values are escaped, so users' and bots' text stays text."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from arena.entrants.cache import cache_folder
from arena.system.signal_deferral import deferring_signals
from arena.textfile import OUTPUT_MARK

if TYPE_CHECKING:
    from jinja2 import Environment

_HERE = Path(__file__).parent


@cache
def asset(name: str | Path) -> Markup:
    """Read one of Arena's or a game's scripts or style sheets, to be put into a page unescaped."""
    return Markup((_HERE / "assets" / name).read_text(encoding="utf-8"))


@cache
def _environment() -> "Environment":
    with deferring_signals():  # A run still writes its report after Ctrl-C, so this import must finish.
        from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        bytecode_cache=FileSystemBytecodeCache(str(cache_folder("templates"))),
        undefined=StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(asset=asset, output_mark=OUTPUT_MARK)
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)
