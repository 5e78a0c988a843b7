"""Copies a built-in bot out of its package, along with the bot modules that it imports."""

import ast
import re
from pathlib import Path

from arena.registry import script_of

_BUDGET = "arena.bots.budget"
"""The champions of all games share this module. It is not public, so a copy must not depend on it."""


def standalone_sources(module: str) -> dict[str, str]:
    """The text of each file by its name, starting with the bot's own. Their imports lead to each other."""
    script, package = script_of(module), module.rpartition(".")[0]
    # A module outside any package has no siblings, since the files beside it are unrelated installs.
    siblings = {file.stem for file in script.parent.glob("*.py") if package} - {"__init__"}
    modules = {"budget": _BUDGET} | {name: f"{package}.{name}" for name in siblings}
    sources: dict[str, str] = {}
    pending = [script]
    while pending:
        if (file := pending.pop()).name not in sources:
            sources[file.name] = text = _with_local_imports(file, package, set(modules.values()))
            pending += (script_of(modules[name]) for name in sorted(_imported(text) & modules.keys()))
    return sources


def _with_local_imports(file: Path, package: str, copied: set[str]) -> str:
    text = file.read_text(encoding="utf-8")
    lines = text.encode().splitlines(keepends=True)  # The parser counts columns in bytes.
    imports = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.ImportFrom)]
    for node in sorted(imports, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        above = package.rsplit(".", node.level - 1)[0] if node.level else ""
        source = ".".join(filter(None, [above, node.module]))
        modules = [alias for alias in node.names if f"{source}.{alias.name}" in copied]
        if modules or node.level:
            statements: list[ast.stmt] = [ast.Import([alias]) for alias in modules]
            if others := [alias for alias in node.names if alias not in modules]:
                statements.append(ast.ImportFrom(source, others, 0))
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            rewritten = "; ".join(map(ast.unparse, statements)).encode()
            lines[first : last + 1] = [
                lines[first][: node.col_offset] + rewritten + lines[last][node.end_col_offset :]
            ]
    return re.sub(
        rf"(?<![\w.])({'|'.join(map(re.escape, copied))})\b",
        lambda found: found[0].rpartition(".")[2],
        b"".join(lines).decode(),
    )


def _imported(text: str) -> set[str]:
    names = set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.add(node.module)
    return names
