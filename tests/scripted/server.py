"""The scripted model: an HTTP server on loopback, also reachable from commands that have no other network."""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.scripted.protocols import BY_PATH
from tests.scripted.steps import Failure, Reply, Request, Step


class _Handler(BaseHTTPRequestHandler):
    is_broken = False

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        encode = next((encode for end, encode in BY_PATH.items() if path.endswith(end)), None)
        if encode is None:
            return self.do_GET()
        if encode.__name__ == "gemini":  # Its path says what the others say in the body.
            body |= {"model": path.rpartition("/")[2].partition(":")[0], "stream": ":stream" in path}
        request = Request(encode.__name__, body, {key.lower(): value for key, value in self.headers.items()})
        answer = self.server.model.answer(request)
        if isinstance(answer, Failure):
            return self._fail(answer)
        whole, events = encode(request, answer)
        self.is_broken = answer.broken
        if not body.get("stream"):
            return self._send(200, "application/json", json.dumps(whole))
        named = request.protocol in ("messages", "responses")
        lines = [(f"event: {e['type']}\n" if named else "") + f"data: {json.dumps(e)}\n\n" for e in events]
        lines += ["data: [DONE]\n\n"] if request.protocol == "chat" else []
        return self._send(200, "text/event-stream", "".join(lines))

    def do_GET(self):
        if self.path in self.server.model.pages:
            return self._send(200, "application/json", json.dumps(self.server.model.pages[self.path]))
        return self._fail(Failure(404, "no such path"))

    def _fail(self, failure: Failure):
        error = {"type": "api_error", "message": failure.message, "code": failure.status}
        self._send(failure.status, "application/json", json.dumps({"type": "error", "error": error}))

    def _send(self, status: int, kind: str, text: str):
        with suppress(ConnectionError):  # Tests kill their clients.
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(text.encode()[: len(text) // 2 if self.is_broken else None])

    def log_message(self, *_):
        pass


class ScriptedModel:
    """Answers with a list of steps, each used once, or with a function of the request. Use it in `with`."""

    def __init__(self, script: Sequence[Step] | Step):
        self.script = list(script) if isinstance(script, Sequence) else script
        self.requests: list[Request] = []
        self.pages: dict[str, dict] = {}
        """What a GET returns, by path."""
        self._faults: list[Exception] = []
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = self._serve(socket.create_server(("127.0.0.1", 0), backlog=64))
        self.port = self._server.socket.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def __exit__(self, *_):
        _stop(self._server)
        if self._faults:
            raise self._faults[0]

    def answer(self, request: Request) -> Reply | Failure:
        if "claude-cli" in request.headers.get("user-agent", "") and not request.tools:
            return Reply("Scripted.")  # Claude Code's housekeeping must not use up the script.
        with self._lock:
            self.requests.append(request)
            step = self.script
            if isinstance(step, list):
                step = step.pop(0) if step else Failure(400, "the script has no more steps")
        try:
            while callable(step):
                step = step(request)
        except Exception as fault:
            self._faults.append(fault)
            return Failure(400, f"the script raised {fault!r}")
        return step

    def run_offline(
        self, command: Sequence, *, cwd: Path, env: dict, stdin: str = "", timeout: float = 300
    ) -> subprocess.CompletedProcess:
        """Run a command with exactly `env`, in a network namespace that holds nothing but `self.url`."""
        ours, theirs = socket.socketpair()
        unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
        enter = [sys.executable, "-I", Path(__file__).with_name("namespace.py"), theirs.fileno(), self.port]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        words = [str(word) for word in (*unshare, *enter, *command)]
        with ours, theirs:
            process = subprocess.Popen(
                words,
                cwd=cwd,
                env=env,
                text=True,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                **pipes,
            )
            theirs.close()
            descriptors = socket.recv_fds(ours, 1, 1)[1]
        if not descriptors:
            raise RuntimeError(f"cannot make a network namespace: {process.communicate()[1]}")
        server = self._serve(socket.socket(fileno=descriptors[0]))
        try:
            out, err = process.communicate(stdin, timeout)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)
            process.wait()
            _stop(server)
        return subprocess.CompletedProcess(command, process.returncode, out, err)

    def _serve(self, listener: socket.socket) -> ThreadingHTTPServer:
        server = ThreadingHTTPServer(listener.getsockname(), _Handler, bind_and_activate=False)
        server.socket.close()
        server.socket, server.model = listener, self
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return server


def _stop(server: ThreadingHTTPServer):
    server.shutdown()
    server.server_close()
