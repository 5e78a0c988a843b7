"""What a bot's file refers to: the neighbours that it names, and the installed helpers that it imports.

When in doubt a file counts. Too many files cost a replay, but too few give a stale result.
"""

import ast
import glob
import os
import re
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from arena.registry import plugin_packages

_MAX_SCANNED_BYTES = 4 << 20
_MAX_NAME_LENGTH = 250
_SCRIPT_SUFFIXES = (
    ".js",
    ".mjs",
    ".cjs",
    ".ts",
    ".sh",
    ".rb",
    ".pl",
    ".lua",
    ".c",
    ".cpp",
    ".cc",
    ".h",
    ".hpp",
)
_SETTINGS_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg")
_QUOTED = re.compile(r""""([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`""")
_WORD = re.compile(r"[\w.+/-]+")
_PLACEHOLDER = re.compile(r"\$?\{[^{}]*\}|%[-0-9.]*[sdf]")


class _Mentions(NamedTuple):
    modules: frozenset[tuple[int, str]]
    """Python imports, as the number of leading dots and the dotted name."""
    texts: frozenset[str]
    """Whatever may be a path. A `*` stands for a part that is filled in at run time."""


def neighbours(file: Path, home: Path) -> Iterator[Path]:
    """The files and folders that `file` names, for a bot that runs in `home`."""
    modules, texts = _mentions(file)
    bases = list(dict.fromkeys([home, file.parent]))
    named = [path for base in bases for text in texts for path in _named_paths(base, text, file.suffix)]
    # `.` and `..` are not the bot's data, but like any named folder they may be put on sys.path.
    yield from (path for path in named if not home.is_relative_to(path))
    roots = [*bases, *filter(os.path.isdir, named)]
    for dots, name in modules:
        for root in [file.parents[min(dots, len(file.parents)) - 1]] if dots else roots:
            yield from _module_files(root, name)


def helper_files(files: list[Path]) -> dict[str, Path]:
    """The modules of Arena and its plugins that these files import, directly or not, by their own names."""
    found: dict[str, Path] = {}
    pending = [file for file in files if file.suffix == ".py"]
    while pending:
        file = pending.pop()
        for dots, name in _mentions(file).modules:
            if dots:
                owner = next((key for key, path in found.items() if path == file), None)
                name = ".".join([*owner.split("/")[:-dots], name]) if owner else ""
            if (root := _package_root(name.partition(".")[0])) is None:
                continue
            # Through make_game a bot can play with any engine.
            engines = root.glob("arena/games/**/*.py") if name == "arena.make_game" else ()
            for path in (*_module_files(root, name), *engines):
                key = path.relative_to(root).as_posix()
                if key not in found and key != "arena/__init__.py":  # it only forwards names
                    found[key] = path
                    pending.append(path)
    return found


@cache
def _package_root(package: str) -> Path | None:
    spec = find_spec(package) if package in plugin_packages() | {"arena"} else None
    if spec is None or spec.origin is None:
        return None
    return Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]


def _module_files(root: Path, dotted: str) -> Iterator[Path]:
    """The files that importing a name from `root` would run."""
    for part in filter(None, dotted.split(".")):
        candidates = [root / f"{part}.py", root / part / "__init__.py", root / f"{part}.so"]
        yield from filter(os.path.isfile, [*candidates, *root.glob(f"{glob.escape(part)}.*.so")])
        root = root / part
        if not os.path.isdir(root):
            return


def _named_paths(base: Path, text: str, suffix: str) -> Iterator[Path]:
    text = text.lstrip("/") if not os.path.lexists(text) else text  # as in f"{here}/weights.json"
    if not text.strip("*/") or os.path.isabs(text):
        return
    if "*" in text:
        pattern = "*".join(map(glob.escape, re.split(r"\*+", text.removeprefix("*/"))))
        # A log message such as f"{elapsed}s" must not pass for a pattern.
        like_a_path = re.search(r"\.[A-Za-z]\w*$|\w/", pattern) and not pattern.startswith("/")
        names = glob.glob(pattern, root_dir=base) if like_a_path else []
    else:
        names = [text, text + suffix, text + ".json"] if suffix in _SCRIPT_SUFFIXES else [text]
    for name in names:
        if os.path.exists(path := os.path.normpath(base / name)):
            yield Path(path)


def _mentions(file: Path) -> _Mentions:
    if file.stat().st_size > _MAX_SCANNED_BYTES:
        return _Mentions(frozenset(), frozenset())
    data = file.read_bytes()
    python = file.suffix == ".py" or (data.startswith(b"#!") and b"python" in data.partition(b"\n")[0])
    if python or file.suffix in _SCRIPT_SUFFIXES + _SETTINGS_SUFFIXES or data.startswith(b"#!"):
        return _scan(
            data, python, words=python or data.startswith(b"#!") or file.suffix in (".sh", ".yaml", ".yml")
        )
    return _Mentions(frozenset(), frozenset())


@lru_cache(maxsize=512)
def _scan(data: bytes, python: bool, *, words: bool) -> _Mentions:
    try:
        modules, texts = _scan_python(data) if python else (None, set())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        modules = None  # it may be meant for another Python
    if modules is None:
        source = data.decode(errors="replace")
        texts = {"".join(groups) for groups in _QUOTED.findall(source)}
        bare = set(_WORD.findall(source)) if words else set()
        texts |= bare
        modules = {(0, word) for word in bare if python and "/" not in word}
    usable = (text for text in texts if len(text) <= _MAX_NAME_LENGTH and text.isprintable())
    return _Mentions(frozenset(modules), frozenset(_PLACEHOLDER.sub("*", text) for text in usable))


def _scan_python(data: bytes) -> tuple[set[tuple[int, str]], set[str]]:
    modules: set[tuple[int, str]] = set()
    texts: set[str] = set()
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(data)
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                modules.update((0, alias.name) for alias in node.names)
            case ast.ImportFrom():
                modules.update((node.level, f"{node.module or ''}.{alias.name}") for alias in node.names)
            case ast.Attribute(value=ast.Name(id="arena"), attr=name):
                modules.add((0, f"arena.{name}"))
            case ast.Call(
                func=ast.Name(id="import_module" | "__import__") | ast.Attribute(attr="import_module"),
                args=[name_node, *_],
            ):
                if isinstance(name_node, ast.Constant):
                    modules.add((0, str(name_node.value)))
                else:
                    texts.update(("*.py", f"{_template(name_node).replace('.', '/')}.py"))
            case ast.Constant(value=str(text)):
                texts.add(text)
            case ast.JoinedStr():
                texts.add(_template(node))
    return modules, texts


def _template(node: ast.expr) -> str:
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return "".join(str(part.value) if isinstance(part, ast.Constant) else "*" for part in parts)
