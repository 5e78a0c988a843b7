"""An adapter for Bomberland agents: websocket clients that are sent ticks, and never mark the end of a turn.

A tick stays open for its whole period if the agent may be behind, no unit can act, or a stun ends. On Linux, waiting
for a core does not count. An agent may reconnect, and gets the present state.
"""

import os
import sys

import msgspec

from arena.bots.adapters.bomberland_events import events_between
from arena.bots.adapters.bomberland_lateness import Lateness
from arena.bots.adapters.bomberland_server import HOST, AgentServer
from arena.bots.adapters.pacing import Clock, Pause, bot_is_busy, usable_seconds
from arena.bots.adapters.wrapped_bot import WrappedBot
from arena.games.bomberman.options import AGENT_IDS
from arena.games.bomberman.packets import can_act, screen
from arena.games.interface import Json
from arena.sdk import Bot, run
from arena.system import clocks

_TRAILING_SECONDS = 0.005
"""How long an agent that is still computing may go on after its last unit has acted."""
_ENDGAME_SECONDS = 0.2
"""How long an agent may take to handle the end of the game."""
_POLL_SECONDS = 0.0005
_EARLY_CLOSES_AFTER_IDLE_UNIT = 5
"""How many ticks may close early after one in which a unit sent no action."""
_SILENT_TICKS = 20
"""After this many ticks without a message from the agent, a hint is logged."""


class Bomberland(Bot):
    def start(self) -> None:
        self._agent_id = self.setup["agent_id"]
        self._period = min(1 / self.setup["settings"]["tick_rate_hz"], usable_seconds(self.limits["turn_ms"]))
        self._state: Json = None
        self._history: list[Json] = []
        self._packets: dict[str, Json] = {}
        """This tick's accepted packets by unit, in the order of their arrival."""
        self._repeated = self._has_sent = self._warned = False
        self._was_complete = True
        self._early_closes_left: int | None = None
        """How many more ticks may close early before one is held open. It is None while the agent is keeping up."""

        self._server = AgentServer(self._agent_id, self._greeting)
        unproxied = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), HOST]))
        environment = {"GAME_CONNECTION_STRING": self._server.url, "no_proxy": unproxied}
        self._wrapped = WrappedBot(piped=False, environment=environment)
        timeout = usable_seconds(self.limits["start_ms"])
        for wait in Clock().waits(timeout):
            self._server.receive(wait)
            if self._server.connection_count:
                self._pause = Pause()
                return
            self._wrapped.exit_if_dead()
        self._wrapped.end()
        sys.exit(
            f"Error: the agent did not connect within {timeout:.1f} s. It must open the websocket that "
            "GAME_CONNECTION_STRING names. If it is only slow, raise start_ms."
        )

    def _greeting(self, number: int) -> bytes | None:
        if self._state is None:  # The first turn's observation brings the state.
            return None
        connection = {"id": number, "role": "agent", "agent_id": self._agent_id}
        return _message("game_state", {**self._state, "connection": connection})

    def act(self, observation: Json) -> Json:
        with self._pause.resumed():
            clock = Clock()
            if self._state is None:
                self._initial_state = self._state = observation
                self._server.send(self._greeting(self._server.connection_count))
                self._receive_until_idle(clock, self._period)
                self._lateness = Lateness()
                return []  # The rules drop every action for the first tick.
            self._packets, self._repeated = {}, False
            waiting = self._server.receive(0)
            self._send_tick(observation)
            # Packets that came between turns are extras if every unit had already acted. Otherwise they are
            # late, and count for this tick, as on the original server.
            if not self._was_complete and waiting:
                self._accept_packets(waiting)
                self._early_closes_left = 0
            overdue, follows_a_gap = bool(self._packets), not self._was_complete
            able = self._collect_packets(clock)
            overdue |= follows_a_gap and self._repeated
            self.metric(late=self._lateness.close_tick(able=able, acted=len(self._packets), overdue=overdue))
        if observation["tick"] == _SILENT_TICKS and not self._has_sent:
            _log(
                f"the agent has sent nothing in {_SILENT_TICKS} ticks. If it is built on the Python starter, "
                "give it `requirements: [websockets<14]`."
            )
        return list(self._packets.values())

    def _send_tick(self, state: Json) -> None:
        tick = {"tick": state["tick"], "events": events_between(self._state, state)}
        self._state = state
        if tick["events"]:
            self._history.append(tick)
        self._server.send(_message("tick", tick))

    def _collect_packets(self, clock: Clock) -> int:
        """Wait until every unit that can act has done so, or else for one period. Return how many can act.

        Packets carry no tick number. If late packets could close the next tick, an agent that is behind would
        never catch up. So a tick is held open for the whole period whenever the agent may be behind.
        """
        tick = self._state["tick"]
        units = [self._state["unit_state"][unit_id] for unit_id in self.setup["unit_ids"]]
        able = sum(can_act(unit, tick) for unit in units)
        # A packet sent for a stunned unit must arrive before the stun ends, or it would count for the next tick.
        stun_ends = any(unit["hp"] > 0 and unit["stunned"] == tick for unit in units)
        held = self._early_closes_left == 0 or stun_ends or not able
        for wait in clock.waits(self._period):
            self._accept_packets(self._server.receive(wait))
            if len(self._packets) == able and not held:
                self._receive_until_idle(clock, min(self._period, clock.elapsed() + _TRAILING_SECONDS))
                self._was_complete = True
                if self._early_closes_left:
                    self._early_closes_left -= 1
                return able
            if not self._packets:
                self._lateness.note_wait()
            self._wrapped.exit_if_dead()
        self._wrapped.exit_if_dead()
        busy = bot_is_busy()
        self._accept_packets(self._server.receive(0))
        self._was_complete = len(self._packets) == able
        if busy or self._repeated or (able and not self._packets):
            self._early_closes_left = 0
        else:  # A unit with no action is most likely meant to stand still.
            self._early_closes_left = None if self._was_complete else _EARLY_CLOSES_AFTER_IDLE_UNIT
        return able

    def _receive_until_idle(self, clock: Clock, until: float, *, assume_busy: bool = False) -> None:
        """Keep receiving until the agent sleeps, so that its remaining packets do not count for the next tick."""
        for wait in clock.waits(until, _POLL_SECONDS):
            busy = assume_busy or bot_is_busy()
            self._accept_packets(self._server.receive(wait if busy else 0))
            if not busy:
                break

    def _accept_packets(self, messages: list[bytes]) -> None:
        state = self._state
        for message in messages:
            self._has_sent = True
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
            self._pause.resume()
            if observation["tick"] > self._state["tick"]:
                self._send_tick(observation)
            ranks = result["ranks"]
            winner = AGENT_IDS[ranks.index(1)] if ranks.count(1) == 1 else None
            ending = {
                "initial_state": self._initial_state,
                "history": self._history,
                "winning_agent_id": winner,
            }
            self._server.send(_message("endgame_state", ending))
            self._receive_until_idle(Clock(), _ENDGAME_SECONDS, assume_busy=not clocks.SEES_THREADS)
        self._wrapped.end()  # The agent would otherwise try to reconnect for ever.
        self._server.close()


def _message(kind: str, payload: Json) -> bytes:
    return msgspec.json.encode({"type": kind, "payload": payload})


def _log(text: str) -> None:
    print(f"[bomberland] {text}", file=sys.stderr)


if __name__ == "__main__":
    run(Bomberland)
