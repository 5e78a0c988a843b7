"""Plays an unmodified Bomberland agent: a websocket client that is sent ticks, and marks no end of its turn."""

import os
import sys

import msgspec

from arena.bots.adapters.bomberland_events import events_between
from arena.bots.adapters.bomberland_server import HOST, AgentServer
from arena.bots.adapters.guest import Guest
from arena.bots.adapters.pacing import Clock, Pause, bot_is_busy, usable_seconds
from arena.games.bomberman.options import AGENT_IDS
from arena.games.bomberman.packets import can_act, screen
from arena.games.interface import Json
from arena.sdk import Bot, run

_TRAILING_SECONDS = 0.005
"""How long an agent that is still busy may go on after its last unit has acted."""
_FAREWELL_SECONDS = 0.2
_GLANCE_SECONDS = 0.0005
_TICKS_IN_DOUBT = 5
_SILENT_TICKS = 20


class Bomberland(Bot):
    def start(self) -> None:
        self._agent_id = self.setup["agent_id"]
        self._period = min(1 / self.setup["settings"]["tick_rate_hz"], usable_seconds(self.limits["turn_ms"]))
        self._state: Json = None
        self._history: list[Json] = []
        self._packets: dict[str, Json] = {}
        """This tick's accepted packets by unit, in the order in which they came."""
        self._repeated = self._heard = self._warned = False
        self._was_complete = True
        self._early_closes_left: int | None = None
        """While the agent may be behind: how many ticks may still close early before one is held open."""

        self._server = AgentServer(self._agent_id, self._greeting)
        unproxied = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), HOST]))
        environment = {"GAME_CONNECTION_STRING": self._server.url, "no_proxy": unproxied}
        self._guest = Guest(piped=False, environment=environment)
        patience = usable_seconds(self.limits["start_ms"])
        for wait in Clock().waits(patience):
            self._server.receive(wait)
            if self._server.greeted:
                self._pause = Pause()
                return
            self._guest.check()
        self._guest.end()
        sys.exit(
            f"Error: the agent did not connect within {patience:.1f} s. It must open the websocket that "
            "GAME_CONNECTION_STRING names. If it is only slow, raise start_ms."
        )

    def _greeting(self, number: int) -> bytes | None:
        if self._state is None:  # the first turn brings it
            return None
        connection = {"id": number, "role": "agent", "agent_id": self._agent_id}
        return _message("game_state", {**self._state, "connection": connection})

    def act(self, observation: Json) -> Json:
        with self._pause.lifted():
            clock = Clock()
            if self._state is None:
                self._initial_state = self._state = observation
                self._server.send(self._greeting(self._server.greeted))
                self._let_finish(clock, self._period)
                return []  # the rules drop every action for the first tick
            self._packets, self._repeated = {}, False
            waiting = self._server.receive(0)
            self._announce(observation)
            # After a complete tick these are surplus. Else they are late, and count now, as in the original.
            if not self._was_complete and waiting:
                self._take(waiting)
                self._early_closes_left = 0
            self._collect(clock)
        if observation["tick"] == _SILENT_TICKS and not self._heard:
            _log(
                f"the agent has sent nothing in {_SILENT_TICKS} ticks. If it is built on the Python starter, "
                "give it a `python` with websockets below 14."
            )
        return list(self._packets.values())

    def _announce(self, state: Json) -> None:
        tick = {"tick": state["tick"], "events": events_between(self._state, state)}
        self._state = state
        if tick["events"]:
            self._history.append(tick)
        self._server.send(_message("tick", tick))

    def _collect(self, clock: Clock) -> None:
        """Wait until every able unit has acted, or else for one period.

        Packets name no tick, so an agent whose late packets closed each next tick would never catch up.
        Hence a tick is held open for the whole period whenever the agent may be behind.
        """
        tick = self._state["tick"]
        units = [self._state["unit_state"][unit_id] for unit_id in self.setup["unit_ids"]]
        able = sum(can_act(unit, tick) for unit in units)
        # What it sends for a stunned unit must be in before that unit is heard again.
        thawing = any(unit["hp"] > 0 and unit["stunned"] == tick for unit in units)
        held = self._early_closes_left == 0 or thawing or not able
        for wait in clock.waits(self._period):
            self._take(self._server.receive(wait))
            if len(self._packets) == able and not held:
                self._let_finish(clock, min(self._period, clock.look() + _TRAILING_SECONDS))
                self._was_complete = True
                if self._early_closes_left:
                    self._early_closes_left -= 1
                return
            self._guest.check()
        self._guest.check()
        busy = bot_is_busy()
        self._take(self._server.receive(0))
        self._was_complete = len(self._packets) == able
        if busy or self._repeated or (able and not self._packets):
            self._early_closes_left = 0
        else:  # a unit with no action is most likely meant to stand still
            self._early_closes_left = None if self._was_complete else _TICKS_IN_DOUBT

    def _let_finish(self, clock: Clock, until: float) -> None:
        """Serve the agent until it sleeps, so that what it still sends is not taken for its next answer."""
        for wait in clock.waits(until, _GLANCE_SECONDS):
            busy = bot_is_busy()
            self._take(self._server.receive(wait if busy else 0))
            if not busy:
                break

    def _take(self, messages: list[bytes]) -> None:
        state = self._state
        for message in messages:
            self._heard = True
            try:
                packet = msgspec.json.decode(message)
            except (ValueError, msgspec.DecodeError, RecursionError):
                if not self._warned:
                    _log(f"dropped a packet that is not JSON, and will not say so again: {message[:100]!r}")
                self._warned = True
                continue
            sent = [(self._agent_id, [packet])]
            if any(screen(sent, state["unit_state"], state["tick"], state["world"]["width"])):
                self._repeated |= packet["unit_id"] in self._packets
                self._packets.setdefault(packet["unit_id"], packet)

    def end(self, result: dict[str, Json], observation: Json) -> None:
        if self._state is not None:
            self._pause.lift()
            if observation["tick"] > self._state["tick"]:
                self._announce(observation)
            ranks = result["ranks"]
            winner = AGENT_IDS[ranks.index(1)] if ranks.count(1) == 1 else None
            ending = {
                "initial_state": self._initial_state,
                "history": self._history,
                "winning_agent_id": winner,
            }
            self._server.send(_message("endgame_state", ending))
            self._let_finish(Clock(), _FAREWELL_SECONDS)
        self._guest.end()  # it would reconnect for ever
        self._server.close()


def _message(kind: str, payload: Json) -> bytes:
    return msgspec.json.encode({"type": kind, "payload": payload})


def _log(text: str) -> None:
    print(f"[bomberland] {text}", file=sys.stderr)


if __name__ == "__main__":
    run(Bomberland)
