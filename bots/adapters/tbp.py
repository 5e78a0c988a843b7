"""An adapter for bots of the Tetris Bot Protocol, in which the host decides how long the bot thinks."""

import sys
from typing import NoReturn

import msgspec

from arena.bots.adapters.pacing import Clock, Pause, usable_seconds
from arena.bots.adapters.tbp_position import Position, to_action
from arena.bots.adapters.wrapped_bot import WrappedBot
from arena.games.interface import Json
from arena.sdk import Bot, run

DEFAULT_THINK_MS = 100
_RETRY_SECONDS = 0.005
_QUIT_SECONDS = 0.2
_FLUSH_HINT = "It must print one JSON object a line, and flush stdout."


class Tbp(Bot):
    def start(self) -> None:
        self._usable = usable_seconds(self.limits["turn_ms"])
        self._thinking = self._thinking_seconds()
        self._position = Position(self.setup["randomizer"])
        self._wrapped = WrappedBot()
        clock, timeout = Clock(), usable_seconds(self.limits["start_ms"])
        if not self._await(("info",), clock, timeout):
            self._give_up(
                f"sent no `info` within {timeout:.1f} s, as a TBP bot does at launch. {_FLUSH_HINT} "
                "Check `protocol`, or raise start_ms."
            )
        self._send({"type": "rules", "randomizer": self.setup["randomizer"]})
        if not (answer := self._await(("ready", "error"), clock, timeout)):
            self._give_up(f"did not answer `rules` with `ready` within {timeout:.1f} s. {_FLUSH_HINT}")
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
        self._wrapped.end()
        sys.exit(f"Error: the bot {problem}")

    def act(self, observation: Json) -> Json:
        with self._pause.resumed():
            clock = Clock()
            self._send(*self._position.update(observation["players"][self.seat]))
            self._await((), clock, self._thinking)
            suggestion = self._suggestion(clock)
            # A bot that has only just started may have no suggestion yet.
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
        _log(f"turn {self.turn}: `suggest` has no answer within turn_ms. {_FLUSH_HINT}")
        while not (answer := self._read(None)) or answer["type"] != "suggestion":
            pass  # The bot is now using its bank, and Arena ends the turn if that runs out.
        return answer

    def _choose(self, moves: Json) -> Json:
        """Return the first legal move, or else an action whose rejection by the rules explains what was wrong."""
        actions = [action for move in moves if (action := to_action(move))] if isinstance(moves, list) else []
        for action in actions:
            if self._position.is_legal(action):
                self._position.play(action)
                return action
        _log(f"turn {self.turn}: the bot suggested no legal move: {msgspec.json.encode(moves).decode():.300}")
        # Without a preview, a move of an unseen piece might be legal by luck, which would put our position
        # out of step with the game.
        if actions and self.setup["preview"]:
            return actions[0]
        return "no legal suggestion"

    def _send(self, *messages: Json) -> None:
        self._wrapped.send(_lines(*messages))

    def _await(self, kinds: tuple[str, ...], clock: Clock, until: float) -> Json:
        """Return the next message of one of these kinds, or None once the clock shows `until`."""
        for wait in clock.waits(until):
            if (message := self._read(wait)) and message["type"] in kinds:
                return message
        return None

    def _read(self, seconds: float | None) -> Json:
        if not (line := self._wrapped.read_line(seconds)):
            return None
        try:
            message = msgspec.json.decode(line)
        except (msgspec.DecodeError, RecursionError):
            message = None
        if isinstance(message, dict) and "type" in message:
            return message
        print(line, file=sys.stderr)  # A line that is not a message goes to the log.
        return None

    def end(self, result: dict[str, Json], observation: Json) -> None:
        self._pause.resume()
        stop = [{"type": "stop"}] if self.turn else []
        self._wrapped.end(_QUIT_SECONDS, last_message=_lines(*stop, {"type": "quit"}))


def _lines(*messages: Json) -> str:
    return msgspec.json.Encoder().encode_lines(messages).decode()


def _log(text: str) -> None:
    print(f"[tbp] {text}", file=sys.stderr)


if __name__ == "__main__":
    run(Tbp)
