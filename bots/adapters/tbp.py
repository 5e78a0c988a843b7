"""Plays an unmodified bot of the Tetris Bot Protocol, in which the host decides how long the bot thinks."""

import sys
from typing import NoReturn

import msgspec

from arena.bots.adapters.guest import Guest
from arena.bots.adapters.pacing import Clock, Pause, usable_seconds
from arena.bots.adapters.tbp_position import Position, to_action
from arena.games.interface import Json
from arena.sdk import Bot, run

DEFAULT_THINK_MS = 100
_RETRY_SECONDS = 0.005
_QUIT_SECONDS = 0.2
_FLUSH = "It must print one JSON object a line, and flush stdout."


class Tbp(Bot):
    def start(self) -> None:
        self._usable = usable_seconds(self.limits["turn_ms"])
        self._thinking = self._thinking_seconds()
        self._position = Position(self.setup["randomizer"])
        self._guest = Guest()
        clock, patience = Clock(), usable_seconds(self.limits["start_ms"])
        if not self._await(("info",), clock, patience):
            self._give_up(
                f"sent no `info` within {patience:.1f} s, as a TBP bot does at launch. {_FLUSH} "
                "Check `protocol`, or raise start_ms."
            )
        self._send({"type": "rules", "randomizer": self.setup["randomizer"]})
        if not (answer := self._await(("ready", "error"), clock, patience)):
            self._give_up(f"did not answer `rules` with `ready` within {patience:.1f} s. {_FLUSH}")
        if answer["type"] == "error":
            self._give_up(
                f"refused the rules ({answer.get('reason')!r:.60}) with the randomizer {self.setup['randomizer']}. "
                "Set the option `randomizer` to one that it knows."
            )
        self._pause = Pause()

    def _thinking_seconds(self) -> float:
        if "think_ms" not in self.params:
            return min(DEFAULT_THINK_MS / 1000, self._usable / 2)
        wanted, most = self.params["think_ms"], int(self._usable * 1000)
        if type(wanted) not in (int, float) or not 0 <= wanted <= most:
            sys.exit(
                f"Error: think_ms must be a number from 0 to {most}, not {wanted!r:.40}. "
                f"For more, raise turn_ms, which is {self.limits['turn_ms']}."
            )
        return float(wanted) / 1000

    def _give_up(self, problem: str) -> NoReturn:
        self._guest.end()
        sys.exit(f"Error: the bot {problem}")

    def act(self, observation: Json) -> Json:
        with self._pause.lifted():
            clock = Clock()
            self._send(*self._position.update(observation["players"][self.seat]))
            self._await((), clock, self._thinking)
            suggestion = self._suggestion(clock)
            # A bot that has only just started may have nothing yet.
            while not suggestion.get("moves") and (left := clock.left(self._usable)):
                self._await((), clock, self._usable - max(0.0, left - _RETRY_SECONDS))
                suggestion = self._suggestion(clock)
        if isinstance(info := suggestion.get("move_info"), dict):
            self.debug(", ".join(f"{key}: {value}" for key, value in info.items())[:200])
        return self._choose(suggestion.get("moves"))

    def _suggestion(self, clock: Clock) -> Json:
        self._send({"type": "suggest"})
        if answer := self._await(("suggestion",), clock, self.limits["turn_ms"] / 1000):
            return answer
        _log(f"turn {self.turn}: `suggest` has no answer within turn_ms. {_FLUSH}")
        while not (answer := self._read(None)) or answer["type"] != "suggestion":
            pass  # on its bank, until Arena ends the turn
        return answer

    def _choose(self, moves: Json) -> Json:
        """The first legal move. If there is none, something that the rules forfeit with a telling reason."""
        actions = [action for move in moves if (action := to_action(move))] if isinstance(moves, list) else []
        for action in actions:
            if self._position.is_legal(action):
                self._position.play(action)
                return action
        _log(f"turn {self.turn}: the bot suggested no legal move: {msgspec.json.encode(moves).decode():.300}")
        # A guess at a piece that is not shown yet might be right, and then the position here would be wrong.
        if actions and self.setup["preview"]:
            return actions[0]
        return "no legal suggestion"

    def _send(self, *messages: Json) -> None:
        self._guest.send(_lines(*messages))

    def _await(self, kinds: tuple[str, ...], clock: Clock, until: float) -> Json:
        """The next message of one of these kinds, or None when the clock shows `until`."""
        for wait in clock.waits(until):
            if (message := self._read(wait)) and message["type"] in kinds:
                return message
        return None

    def _read(self, seconds: float | None) -> Json:
        if not (line := self._guest.read_line(seconds)):
            return None
        try:
            message = msgspec.json.decode(line)
        except (msgspec.DecodeError, RecursionError):
            message = None
        if isinstance(message, dict) and "type" in message:
            return message
        print(line, file=sys.stderr)  # a stray print
        return None

    def end(self, result: dict[str, Json], observation: Json) -> None:
        self._pause.lift()
        stop = [{"type": "stop"}] if self.turn else []
        self._guest.end(_QUIT_SECONDS, farewell=_lines(*stop, {"type": "quit"}))


def _lines(*messages: Json) -> str:
    return msgspec.json.Encoder().encode_lines(messages).decode()


def _log(text: str) -> None:
    print(f"[tbp] {text}", file=sys.stderr)


if __name__ == "__main__":
    run(Tbp)
