"""Parses a bot's input. Entities are most of each line and seldom change, so each is parsed only once."""

import msgspec

from arena.games.interface import Json

_TURN, _BEFORE, _AFTER = b'{"type":"turn",', b'"entities":[{', b'}],"world":'
_MAX_ENTITIES = 4096
_decode = msgspec.json.Decoder().decode


class _Entities(dict[bytes, Json]):
    """Maps the text between an entity's braces to the entity. This is faster than `lru_cache`."""

    def __missing__(self, fields: bytes) -> Json:
        if len(self) > _MAX_ENTITIES:
            self.clear()
        entity = self[fields] = _decode(b"{%b}" % fields)
        return entity


_entities = _Entities()


def parse_shared(line: bytes) -> Json:
    """A `parse` for `sdk.run`. Observations then share their entities, so the bot must not change those."""
    start, end = line.find(_BEFORE), line.rfind(_AFTER)
    if not (0 < start < end and line.startswith(_TURN)):
        return _decode(line)
    message = _decode(b'%b"entities":[%b' % (line[:start], line[end + 1 :]))
    message["observation"]["entities"] = list(
        map(_entities.__getitem__, line[start + len(_BEFORE) : end].split(b"},{"))
    )
    return message
