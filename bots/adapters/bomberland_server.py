"""A websocket server for one agent. It has no thread and never blocks, so it only works during `receive`."""

import secrets
import select
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import parse_qsl, urlencode

from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

HOST = "127.0.0.1"
_MAX_CONNECTIONS = 16


class _Connection:
    def __init__(self, accepted: socket.socket) -> None:
        accepted.setblocking(False)
        accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = accepted
        self.protocol = ServerProtocol()
        self.unsent = bytearray()
        self.fragments = bytearray()
        self.closed = False

    def fileno(self) -> int:
        return self.socket.fileno()

    def read(self) -> list[object]:
        try:
            data = self.socket.recv(1 << 16)
        except BlockingIOError:
            return []
        except OSError:
            data = b""
        if data:
            self.protocol.receive_data(data)
        else:
            self.closed = True
        return [*self.protocol.events_received()]

    def flush(self) -> None:
        for data in self.protocol.data_to_send():
            self.unsent += data
            self.closed |= not data  # The websockets library asks for the connection to close by sending b"".
        if self.unsent:
            with suppress(OSError):  # Either the socket is full, or the next read will find it closed.
                del self.unsent[: self.socket.send(self.unsent)]


class AgentServer:
    """The newest connection plays the seat, since the starter kits reconnect after an error."""

    def __init__(self, agent_id: str, greeting: Callable[[int], bytes | None]) -> None:
        """`greeting` takes a connection's number, and returns its first message, or None if there is none yet."""
        self._listener = socket.create_server((HOST, 0))
        self._listener.setblocking(False)
        # The random name keeps out any other program on this machine that finds the port.
        self._query = {"role": "agent", "agentId": f"agent{agent_id.upper()}", "name": secrets.token_hex(8)}
        self._greeting = greeting
        self._connections: list[_Connection] = []
        self._active: _Connection | None = None
        self.url = f"ws://{HOST}:{self._listener.getsockname()[1]}/?{urlencode(self._query)}"
        self.connection_count = 0
        """How many times the agent has connected."""

    def send(self, message: bytes | None) -> None:
        if message and self._active and self._active.protocol.state is State.OPEN:
            self._active.protocol.send_text(message)
            self._active.flush()

    def receive(self, seconds: float) -> list[bytes]:
        """Wait at most `seconds` for anything to happen, and return the agent's messages."""
        readers: list[socket.socket | _Connection] = [self._listener, *self._connections]
        writers = [each for each in self._connections if each.unsent]
        readable = select.select(readers, writers, [], seconds)[0]
        messages = []
        for connection in self._connections:
            for event in connection.read() if connection in readable else ():
                if isinstance(event, Request):
                    self._answer(connection, event)
                elif isinstance(event, Frame) and event.opcode in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
                    connection.fragments += event.data
                    if event.fin:
                        if connection is self._active:
                            messages.append(bytes(connection.fragments))
                        connection.fragments.clear()
            connection.flush()
        if self._listener in readable:
            with suppress(OSError):
                self._connections.append(_Connection(self._listener.accept()[0]))
        for connection in self._connections[:]:
            if connection.closed or (
                len(self._connections) > _MAX_CONNECTIONS and connection is not self._active
            ):
                self._drop(connection)
        return messages

    def _answer(self, connection: _Connection, request: Request) -> None:
        protocol = connection.protocol
        if not self._query.items() <= dict(parse_qsl(request.path.partition("?")[2])).items():
            fix = "Connect to GAME_CONNECTION_STRING as it is. There is no admin or spectator role."
            print(f"[bomberland] refused a connection to {request.path[:100]!r}. {fix}", file=sys.stderr)
            protocol.send_response(protocol.reject(HTTPStatus.FORBIDDEN, fix))
            return
        protocol.send_response(protocol.accept(request))
        if protocol.state is State.OPEN:
            self._active = connection
            self.connection_count += 1
            self.send(self._greeting(self.connection_count))

    def _drop(self, connection: _Connection) -> None:
        connection.socket.close()
        self._connections.remove(connection)
        if connection is self._active:
            self._active = None

    def close(self) -> None:
        for connection in self._connections[:]:
            self._drop(connection)
        self._listener.close()
