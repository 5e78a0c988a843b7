"""The server of a run's pages, on loopback. An address only selects a page to make, and never names a file."""

import errno
import socket
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from time import perf_counter, sleep
from typing import Any

from arena.errors import ArenaError, InputError
from arena.hashing import hash_text
from arena.store.files import WORK_FOLDER
from arena.store.reader import open_results, read_store
from arena.store.writer import is_running
from arena.views.html.addresses import BOT, INDEX, LISTING, REPLAY, Listing
from arena.views.html.report import PageContext
from arena.views.html.site import Site, page_count

_HOST = "127.0.0.1"
_PORTS = [*range(8470, 8490), 0]
_START_SECONDS = 2
_REST = 10
"""After reading the store, the server waits this many times as long, to leave the cores to the bots."""

Pages = Callable[[str], str | None]


class LivePages:
    """The pages of a run that may still be going on. They are made anew only after it has changed."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._stamp, self._rest_until = "", 0.0
        self._pages: Pages = lambda _: None
        self._rest = 0
        """The first reading earns no rest, since most of its time goes into loading libraries."""

    def latest(self) -> tuple[str, Pages]:
        with self._lock:
            # This is asked before the store is read, so that a run that has ended is shown whole.
            running = is_running(self._folder)
            if perf_counter() >= self._rest_until or not running:
                self._refresh(running)
            return self._stamp, self._pages

    def _refresh(self, running: bool) -> None:
        with read_store(self._folder) as store:
            contents = store.state() if store and store.plan() else None
        if (stamp := hash_text(repr((running, contents)))) == self._stamp:
            return
        began = perf_counter()
        context = PageContext(stamp=stamp, state="running" if running else "stopped")
        if contents is None:
            self._pages = partial(_empty_page, context)
        else:
            site = Site(self._folder, private=True)
            if not running and all(event.played >= event.plan.total for event in site.summary.events):
                context = replace(context, state="finished")
            self._pages = lru_cache(8)(partial(_page, site, context))
        self._stamp, self._rest_until = stamp, perf_counter() + (perf_counter() - began) * self._rest
        if contents:
            self._rest = _REST


def _empty_page(context: PageContext, address: str) -> str:
    if context.state == "running":
        title, text = "The run is starting", "This page fills as soon as the bots are built and play begins."
    else:
        title, text = "The run has no results", "It stopped before play began. Its terminal says why."
    return context.render("message.html", title=title, text=text)


def _page(site: Site, context: PageContext, address: str) -> str | None:
    if address in ("", INDEX):
        return site.index(context)
    if (found := BOT.fullmatch(address)) and found["key"] in site.bots:
        return site.bot_page(site.bots[found["key"]], context)
    if found := LISTING.fullmatch(address):
        listing, page = Listing(int(found["event"]), found["bot"], found["which"]), int(found["page"])
        if site.has(listing):
            matches, total = site.select(listing, page)
            return (
                site.list_page(listing, page, matches, total, context) if page <= page_count(total) else None
            )
    if found := REPLAY.fullmatch(address):
        return site.replay(found["id"])
    return None


def _message(title: str, text: str) -> str:
    return PageContext().render("message.html", title=title, text=text)


class RunServer(ThreadingTCPServer):
    """This is not an `HTTPServer`, because that asks a name server about its own address."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, live_pages: LivePages, port: int) -> None:
        super().__init__((_HOST, port), _Handler)
        self.live_pages, port = live_pages, self.server_address[1]
        self.address = f"http://{_HOST}:{port}/"
        suffixes = [":80", ""] if port == 80 else [f":{port}"]  # A browser leaves out the default port.
        self.hosts = {name + suffix for name in (_HOST, "localhost") for suffix in suffixes}

    def server_bind(self) -> None:
        """On Windows, `allow_reuse_address` would take the port of a server that still runs."""
        self.socket.close()
        self.socket = socket.create_server(self.server_address)
        self.server_address = self.socket.getsockname()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A browser may leave at any time.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: RunServer
    timeout = 60

    def do_GET(self) -> None:
        status, text = self._answer()
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"text/{'html' if text.startswith('<') else 'plain'}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-cache")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self) -> None:
        self.do_GET()

    def _answer(self) -> tuple[HTTPStatus, str]:
        # A web page elsewhere can point its own name at this machine, but cannot change the Host that it sends.
        if self.headers.get("Host", "").lower() not in self.server.hosts:
            return HTTPStatus.FORBIDDEN, f"This run is served only as {self.server.address}\n"
        address = self.path.partition("?")[0].removeprefix("/")
        try:
            stamp, pages = self.server.live_pages.latest()
            text = stamp if address == "stamp" else pages(address)
        except ArenaError as error:
            status = HTTPStatus.NOT_FOUND if isinstance(error, InputError) else HTTPStatus.SERVICE_UNAVAILABLE
            return status, _message("This cannot be shown", str(error))
        if text is None:
            return HTTPStatus.NOT_FOUND, _message("No such page", "The run has nothing at this address.")
        return HTTPStatus.OK, text

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing. An open page sends a request every few seconds, which would flood the terminal."""


def open_server(folder: Path, port: int | None) -> RunServer:
    """Open the server on `port`, or else on the first free one of Arena's usual ports."""
    _check_run(folder)
    for candidate in _PORTS if port is None else [port]:
        try:
            return RunServer(LivePages(folder), candidate)
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used: {error.strerror}"
    raise InputError(
        f"port {candidate} {cause}. Choose another with --port, or leave that out for a free one."
    )


def _check_run(folder: Path) -> None:
    """Refuse a folder without results, after a short wait: a run that has just started has no folder yet."""
    deadline = perf_counter() + _START_SECONDS
    while True:
        try:
            with read_store(folder) as store:
                if store:
                    store.check_results()
                if store or (folder / WORK_FOLDER).is_dir():
                    return
        except OSError:
            break
        if perf_counter() > deadline:
            break
        sleep(0.1)
    with open_results(folder):  # This raises the usual error for a folder without results.
        return
