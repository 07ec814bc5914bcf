"""Stands between an agent CLI and its provider: it holds the real key, and meters every request.

The CLI gets a token that is good for this trial only, so its tools have no key to find.
"""

import http.client
import json
import re
import secrets
import socket
import sys
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

from tieout.agents import Endpoint
from tieout.trials.budget import Hold
from tieout.trials.meter import (
    POLL_SECONDS,
    RETRIES,
    Excluded,
    LimitReached,
    Meter,
    backoff,
    filtered,
    is_transient,
)
from tieout.trials.wires import Reading, Wire

_LISTEN = Path(__file__).with_name("listen.py")
_OURS = {"host", "content-length", "connection", "accept-encoding", "authorization", "x-api-key"}


class _Reply(NamedTuple):
    status: int | None
    body: bytes
    content_type: str = "application/json"
    retry_after: str | None = None


class Gateway:
    def __init__(self, wire: Wire, upstream: Endpoint, meter: Meter) -> None:
        self.stop: LimitReached | Excluded | None = None
        """Once set, every request is refused."""
        self.failure: Excluded | None = None
        """A refusal by the provider that the CLI has not got past."""
        self._wire = wire
        self._upstream = upstream
        self._meter = meter
        self._token = secrets.token_hex(16)
        self._servers = ExitStack()
        self._unanswered: set[Hold] = set()
        self._lock = threading.Lock()
        self._closed = threading.Event()

    def __enter__(self) -> "Gateway":
        listener = socket.create_server(("127.0.0.1", 0))
        self._port = listener.getsockname()[1]
        self.endpoint = Endpoint(f"http://127.0.0.1:{self._port}", self._token)
        self._serve(listener)
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed.set()
            while self._unanswered:
                self._meter.failed(self._unanswered.pop(), refused=False)
        self._servers.close()

    @contextmanager
    def inside_jail(self, folder: Path) -> Iterator[list[str]]:
        """A wrapper command that makes `endpoint` work in a jail with no network, which must see `folder`."""
        script = folder / _LISTEN.name
        script.write_bytes(_LISTEN.read_bytes())

        def adopt(handover: socket.socket) -> None:
            with suppress(OSError), handover.accept()[0] as channel:
                for descriptor in socket.recv_fds(channel, 1, 1)[1]:
                    self._serve(socket.socket(fileno=descriptor))

        with socket.create_server(str(folder / "handover"), family=socket.AF_UNIX) as handover:
            handover.settimeout(60)
            threading.Thread(target=adopt, args=(handover,), daemon=True).start()
            yield [sys.executable, "-I", "-S", str(script), str(folder / "handover"), str(self._port)]

    def _serve(self, listener: socket.socket) -> None:
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                reply = answer(self.path, {key.lower(): value for key, value in self.headers.items()}, body)
                with suppress(ConnectionError):
                    self.send_response(reply.status or 502)
                    self.send_header("Content-Type", reply.content_type)
                    self.send_header("Content-Length", str(len(reply.body)))
                    self.end_headers()
                    self.wfile.write(reply.body)

            def log_message(self, *_: Any) -> None:
                pass

        server = ThreadingHTTPServer(listener.getsockname(), Handler, bind_and_activate=False)
        server.socket.close()
        server.socket = listener
        threading.Thread(target=server.serve_forever, args=(POLL_SECONDS,), daemon=True).start()
        self._servers.callback(server.server_close)
        self._servers.callback(server.shutdown)

    def _answer(self, path: str, headers: dict[str, str], body: bytes) -> _Reply:
        if not self._wire.authorise(self._token).items() <= headers.items():
            return _refusal(401, "wrong token")
        if not re.fullmatch(self._wire.path, path.partition("?")[0]):
            return _refusal(404, f"only {self._wire.path} is served")
        try:
            request = json.loads(body)
            self._wire.bound(request, self._meter.limits.reply_tokens)
        except (ValueError, TypeError, AttributeError):
            return _refusal(400, "not a model request")
        kept = {key: value for key, value in headers.items() if key not in _OURS}
        outgoing = urllib.request.Request(
            self._upstream.url.rstrip("/") + path,
            json.dumps(request).encode(),
            kept | self._wire.authorise(self._upstream.key),
        )
        try:
            return self._forward(outgoing, len(body))
        except (LimitReached, Excluded) as stop:
            self.stop = self.stop or stop
            return _refusal(400, str(stop))  # A status that no CLI retries.

    def _forward(self, request: urllib.request.Request, size: int) -> _Reply:
        for attempt in range(RETRIES + 1):
            hold = self._admit(size)
            started = time.monotonic()
            reply = _send(request, self._meter.limits.seconds)
            reading = self._wire.read(reply.body) if reply.status == 200 else None
            self._settle(hold, reply, reading)
            if reading:
                self.failure = None
                if reading.cut == "filter":
                    raise filtered(reply.body.decode(errors="replace"))
                if reading.cut:
                    raise LimitReached(reading.cut)
                self._meter.use_tools(reading.tool_calls)
                return reply
            lost = reply.status in (None, 200)
            message = "the reply broke off" if lost else f"the provider answered with status {reply.status}"
            response = reply.body.decode(errors="replace").replace(self._upstream.key, "[key]")
            failure = self.failure = Excluded("provider-error", message, response)
            if not (lost or is_transient(reply.status)):
                if reply.status in (401, 403):
                    break
                # The CLI may know a way on, such as compacting a conversation that grew too long.
                return reply._replace(body=response.encode())
            self._closed.wait(backoff(attempt, reply.retry_after) if attempt < RETRIES else 0)
            self._meter.waited += time.monotonic() - started
        raise failure

    def _admit(self, size: int) -> Hold:
        while True:
            with self._lock:
                if self.stop or self._closed.is_set():
                    raise self.stop or LimitReached("seconds")
                if hold := self._meter.reserve(size):
                    self._unanswered.add(hold)
                    return hold
            time.sleep(POLL_SECONDS)

    def _settle(self, hold: Hold, reply: _Reply, reading: Reading | None) -> None:
        with self._lock:
            if hold not in self._unanswered:
                return
            self._unanswered.remove(hold)
            if reading:
                self._meter.answered(hold, reading.usage, reading.billed)
            else:
                self._meter.failed(hold, refused=reply.status not in (None, 200))


def _send(request: urllib.request.Request, seconds: float) -> _Reply:
    try:
        try:
            response = urllib.request.urlopen(request, timeout=seconds)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            kind = response.headers.get("Content-Type", "application/json")
            return _Reply(response.status, response.read(), kind, response.headers.get("Retry-After"))
    except http.client.IncompleteRead as error:
        return _Reply(None, error.partial)
    except (OSError, http.client.HTTPException) as error:
        return _Reply(None, str(error).encode())


def _refusal(status: int, message: str) -> _Reply:
    error = {"type": "invalid_request_error", "message": f"tieout: {message}"}
    return _Reply(status, json.dumps({"type": "error", "error": error}).encode())
