"""A mock OpenAI-compatible server on loopback, and what the tests of Model share."""

import json
import os
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import memsim
from memsim import MemsimError
from memsim.client import model as model_module

KEY = "sk-made-up-0123456789wxyz"
HELLO = [memsim.Message("user", "I keep bees.")]


def says(content, finish="stop", **more):
    choice = {"message": {"content": content, **more}, "finish_reason": finish}
    return 200, {"choices": [choice]}, {}


def fails(status, message="no", headers=None, **more):
    return status, {"error": {"message": message, **more}}, headers or {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        mock.bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        mock.headers.append({name.lower(): value for name, value in self.headers.items()})
        step = mock.script.pop(0) if len(mock.script) > 1 else mock.script[0]
        if step == "hang":
            mock.released.wait(10)
        if step in ("hang", "hang up"):
            return
        status, body, headers = step
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response_only(status)
        usual = {"content-type": "application/json", "content-length": len(content)}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass


@pytest.fixture(name="serve")
def serve_fixture(monkeypatch, tmp_path):
    """Start a server that plays a script of responses, and then repeats the last."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "MEMSIM_API")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MEMSIM_CACHE", str(tmp_path))
    monkeypatch.setattr(model_module, "PAUSE", 0.001)
    started = []

    def start(*script):
        mock = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        mock.script, mock.bodies, mock.headers = list(script), [], []
        mock.released, mock.url = threading.Event(), f"http://127.0.0.1:{mock.server_port}/v1"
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
