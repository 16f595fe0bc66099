"""A mock OpenAI-compatible server on loopback, and what the tests of Model share."""

import json
import os
import select
import threading
import traceback
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import memsim
from memsim import MemsimError

KEY = "sk-made-up-0123456789wxyz"
HELLO = [memsim.Message("user", "I keep bees.")]


# A server that never finishes: what it sends first, and what it then sends again and again.
STALLS = {
    "silence": (b"", b""),
    "blank lines": (b"HTTP/1.0 200 OK\r\ncontent-type: application/json\r\n\r\n", b"\n"),
    "dripped headers": (b"HTTP/1.0 200 OK\r\nx-padding: ", b"a"),
}
EVENT_STREAM = b"HTTP/1.0 200 OK\r\ncontent-type: text/event-stream\r\n\r\n"


def says(content, finish="stop", **more):
    choice = {"message": {"content": content, **more}, "finish_reason": finish}
    return 200, {"choices": [choice]}, {}


def event(content=None, finish=None, **more):
    """One event of a streamed reply."""
    choice = {"delta": {"content": content, **more}, "finish_reason": finish}
    return f"data: {json.dumps({'choices': [choice]}, ensure_ascii=False)}\n\n".encode()


def streams(*pieces, finish="stop"):
    """A streamed reply. A piece is its next words, or the bytes of a whole event."""
    events = [event(piece) if isinstance(piece, str) else piece for piece in pieces]
    ending = [event(finish=finish), b"data: [DONE]\n\n"] if finish else []
    return 200, b"".join(events + ending), {"content-type": "text/event-stream"}


def streams_for_ever(first, again):
    """A stream that sends these bytes and never ends."""
    return [EVENT_STREAM + first, again]


def fails(status, message="no", headers=None, **more):
    return status, {"error": {"message": message, **more}}, headers or {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        mock.bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        mock.headers.append({name.lower(): value for name, value in self.headers.items()})
        step = mock.script.pop(0) if len(mock.script) > 1 else mock.script[0]
        mock.asked.set()
        if callable(step):
            step = step(mock.bodies[-1])
        if step == "hang up":
            return
        if isinstance(step, str | list):
            self.stall(*(STALLS[step] if isinstance(step, str) else step))
            return
        status, body, headers = step
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response_only(status)
        usual = {"content-type": "application/json", "content-length": len(content)}
        if "retry-after" not in headers:
            usual["retry-after-ms"] = 1  # so that no test waits for the client's usual pause
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def stall(self, opening, drip):
        """Go on until the test ends or the client hangs up."""
        mock = self.server
        with suppress(OSError):
            self.wfile.write(opening)
            while not mock.released.is_set():
                closed, _, _ = select.select([self.connection], [], [], mock.drip_every)
                if closed:
                    break
                self.wfile.write(drip)
        mock.dropped.set()

    def log_message(self, *args):
        pass


@pytest.fixture(name="serve")
def serve_fixture(monkeypatch, tmp_path):
    """Start a server that plays a script of responses, and then repeats the last.

    A step that is a function makes its response from the request's body.
    """
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "MEMSIM_API")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MEMSIM_CACHE", str(tmp_path))
    started = []

    def start(*script):
        mock = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        mock.script = list(script)
        mock.bodies = []
        mock.headers = []
        mock.drip_every = 0.05  # seconds
        mock.asked = threading.Event()
        mock.dropped = threading.Event()
        mock.released = threading.Event()
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        started.append(mock)
        return mock

    yield start
    for mock in started:
        mock.released.set()
        mock.shutdown()
        mock.server_close()


def summarise(model):
    return model.summarise("", HELLO, 50, len)


def simulate(memory, budget=400, **options):
    return memsim.simulate(memsim.example("riya"), memory, budget, tokenizer="words", **options)


def refusal(action, *args, **options):
    with pytest.raises(MemsimError) as caught:
        action(*args, **options)
    assert "\n" not in str(caught.value)
    assert KEY[-4:] not in "".join(traceback.format_exception(caught.value, limit=0))
    return str(caught.value)
