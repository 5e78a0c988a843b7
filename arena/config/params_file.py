"""Sets params in a bot.yaml. It changes only their own characters, so comments, layout and encoding stay."""

import json
import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node

from arena.config.params import assignments
from arena.errors import InputError
from arena.system import files


class ParamsFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def edited(self, params: Mapping[str, float]) -> bytes:
        """The file as it is now, with these params set."""
        data = self.path.read_bytes() if self.path.exists() else b""
        encoding = json.detect_encoding(data)
        with suppress(yaml.YAMLError, UnicodeError, TypeError):
            text = data.decode(encoding)
            expected = _as_read(text)
            for name, value in params.items():
                text = _with_param(text, name, json.dumps(value))
                expected["params"][name] = json.dumps(value)
            if _as_read(text) == expected:
                return text.encode(encoding)
        raise InputError(
            "cannot be edited safely. Write its `params` as plain `NAME: VALUE` lines without anchors, "
            "or leave out --write.",
            file=self.path,
        )

    def write(self, params: Mapping[str, float]) -> None:
        target = Path(os.path.realpath(self.path))
        draft = target.with_name(f".{target.name}.arena.part")
        try:
            draft.write_bytes(self.edited(params))
            if target.exists():
                shutil.copymode(target, draft)
            files.move(draft, target)
        except OSError as error:
            raise InputError(
                f"cannot be written: {error.strerror}. The tuned params are {assignments(params)}. "
                "Paste them, or fix this and run again: no match is played twice.",
                file=self.path,
            ) from None


def _as_read(text: str) -> dict[str, Any]:
    """The file's keys, with all values as text and each alias as a copy."""
    keys = {
        key.lower(): value for key, value in (yaml.load(_without_tabs(text), yaml.BaseLoader) or {}).items()
    }
    keys["params"] = keys["params"] if isinstance(keys.get("params"), dict) else {}
    return dict(json.loads(json.dumps(keys)))


def _without_tabs(text: str) -> str:
    """PyYAML refuses a trailing tab. A space in its place keeps each character's index."""
    return text.replace("\t", " ")


def _with_param(text: str, name: str, value: str) -> str:
    newline = first[0] if (first := re.search(r"\r\n?|\n", text)) else "\n"
    pair = f"{name if name.isidentifier() else json.dumps(name, ensure_ascii=False)}: {value}"
    root = yaml.compose(_without_tabs(text), yaml.BaseLoader)
    if not isinstance(root, MappingNode):
        last_line_end = "" if text.endswith(("\r", "\n")) or not text.strip() else newline
        return f"{text}{last_line_end}params:{newline}  {pair}{newline}"
    params = next((node for key, node in root.value if key.value.lower() == "params"), None)
    if params is None:
        return _with_pair(
            text, root, f"params: {{{pair}}}" if root.flow_style else f"params:{newline}  {pair}", newline
        )
    if not isinstance(params, MappingNode):
        return _with_value(text, params, f"{{{pair}}}")
    old = next((node for key, node in params.value if key.value == name), None)
    return _with_pair(text, params, pair, newline) if old is None else _with_value(text, old, value)


def _with_value(text: str, node: Node, value: str) -> str:
    start, end = node.start_mark.index, node.end_mark.index
    return f"{text[:start]}{' ' if start == end else ''}{value}{text[end:]}"


def _with_pair(text: str, mapping: MappingNode, pair: str, newline: str) -> str:
    """Add a pair at the end of a mapping."""
    if not mapping.value:
        return f"{text[: mapping.end_mark.index - 1]}{pair}{text[mapping.end_mark.index - 1 :]}"
    end = _end_of(mapping.value[-1][1])
    if mapping.flow_style:
        return f"{text[:end]}, {pair}{text[end:]}"
    # The new line follows any comment on the last one. A block of text has taken its line end already.
    end = len(text[:end].rstrip())
    end += len(re.split(r"[\r\n]", text[end:])[0])
    indent = " " * mapping.value[0][0].start_mark.column
    return f"{text[:end]}{newline}{indent}{pair.replace(newline, newline + indent)}{text[end:]}"


def _end_of(node: Node) -> int:
    """A block's own end lies beyond the comments and blank lines that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end_of(node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1])
    return int(node.end_mark.index)
