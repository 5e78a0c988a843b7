"""Reads a bot's source for what may be a module or a path. When in doubt, it counts."""

import ast
import os
import re
import warnings
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from arena import system

JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts")
_COMPILED = (".c", ".cpp", ".cc", ".h", ".hpp", ".java", ".kt", ".cs", ".rs", ".go")
_QUOTING = (*JAVASCRIPT, *_COMPILED, ".rb", ".pl", ".lua", ".json", ".toml")
_UNQUOTED = (".sh", ".yaml", ".yml", ".ini", ".cfg")
_EXECUTABLE_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
MAX_SCANNED_BYTES = 4 << 20
_MAX_NAME_LENGTH = 250

_QUOTED = re.compile(r""""([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`""")
_WORD = re.compile(r"[\w.+/-]+")
_KEY = re.compile(r"""(?<=[\w)\]])(\[|\.get\(|\.at\()\s*(["'])\w+\2""")
"""A word in quotes that looks something up, as in `message["params"]`, names no file."""
_PLACEHOLDER = re.compile(r"\$?\{[^{}]*\}|%[-0-9.]*[sdf]|^(?=\.\w+$)")
_UPWARDS = re.compile(rb"""\.parent\.parent|\.parents\[|dirname\([^)]*dirname\(|pardir|["']\.\./?["']""")


class Mentions(NamedTuple):
    modules: frozenset[tuple[int, str]] = frozenset()
    """Python imports, as the number of leading dots and the dotted name."""
    texts: frozenset[str] = frozenset()
    """Whatever may be a path. A `*` stands for a part that is filled in at run time."""
    looks_up: bool = False
    """Whether it builds paths from a folder above its own."""

    def top_level_modules(self) -> set[str]:
        names = (name.partition(".")[0] for dots, name in self.modules if not dots)
        return set(filter(str.isidentifier, names))


def mentions_in_words(words: Iterable[str]) -> Mentions:
    """What a command's words name, as in `-m module`, `--book=FILE` and `sh -c "..."`."""
    texts = {part for word in words for part in (word, *re.split(r"[\s=]+", word))}
    modules = {(0, word) for word in texts if re.fullmatch(r"\w[\w.]*", word)}
    return Mentions(frozenset(modules), frozenset(filter(str.isprintable, texts)))


def mentions(file: Path) -> Mentions:
    with file.open("rb") as content:
        head = content.readline(200)
        is_program = file.suffix.lower() in system.files.PROGRAM_SUFFIXES
        if head.startswith(_EXECUTABLE_MAGIC) or (is_program and head.startswith(b"MZ")):
            return _names_in_binary(head + content.read(), file.parent)
        if is_program:  # In a batch file, %~dp0 is its own folder.
            batch = (head + content.read(MAX_SCANNED_BYTES)).replace(b"%~dp0", b"./").replace(b"\\", b"/")
            return scan(batch, python=False, unquoted=True)
        shebang = head.startswith(b"#!")
        python = file.suffix in (".py", ".py3", ".pypy") or (shebang and b"python" in head)
        unquoted = python or shebang or file.suffix in _UNQUOTED
        if not (unquoted or file.suffix in _QUOTING) or file.stat().st_size > MAX_SCANNED_BYTES:
            return Mentions()
        return scan(head + content.read(), python=python, unquoted=unquoted)


def _names_in_binary(data: bytes, folder: Path) -> Mentions:
    """Search an executable for the names of the files beside it, since its strings cannot be told apart."""
    names = (f"{path.name}/" if path.is_dir() else path.name for path in folder.iterdir())
    distinctive = (name for name in names if re.search(r"\w[./]", name))
    return Mentions(texts=frozenset(name for name in distinctive if os.fsencode(name) in data))


@lru_cache(maxsize=512)
def scan(data: bytes, *, python: bool, unquoted: bool) -> Mentions:
    try:
        modules, texts = _scan_python(data) if python else _scan_text(data, unquoted)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        modules, texts = _scan_text(data, unquoted)  # It may be written for another Python.
    usable = {text for text in texts if len(text) <= _MAX_NAME_LENGTH and text.isprintable()}
    patterns = {_PLACEHOLDER.sub("*", text) for text in usable}  # A bare suffix becomes a pattern too.
    return Mentions(frozenset(modules), frozenset(usable | patterns), bool(_UPWARDS.search(data)))


def _scan_text(data: bytes, unquoted: bool) -> tuple[set[tuple[int, str]], set[str]]:
    source = data.decode(errors="replace")
    words = set(_WORD.findall(source)) if unquoted else set()
    modules = {(0, word) for word in words if "/" not in word}  # An example is `python -m pack.main`.
    return modules, words | {"".join(groups) for groups in _QUOTED.findall(_KEY.sub("", source))}


def _scan_python(data: bytes) -> tuple[set[tuple[int, str]], set[str]]:
    modules: set[tuple[int, str]] = set()
    texts: set[str] = set()
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(data)
    keys: set[ast.AST] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(owner, key) | ast.Call(ast.Attribute(owner, "get"), [key, *_]):
                if getattr(owner, "attr", None) != "environ":  # A variable's value may be a path.
                    keys.add(key)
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
            case ast.Constant(value=str(text)) if not (node in keys and text.isidentifier()):
                texts.add(text)
            case ast.JoinedStr():
                texts.add(_template(node))
    return modules, texts


def _template(node: ast.expr) -> str:
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return "".join(str(part.value) if isinstance(part, ast.Constant) else "*" for part in parts)
