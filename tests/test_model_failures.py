"""How Model fails, and where keys and chats may go, against a mock server."""

import socket
import subprocess
import sys

import pytest
from model_server import KEY, fails, refusal, says, simulate, summarise
from model_server import serve_fixture as serve_fixture

from memsim import Model

pytest.importorskip("openai")


@pytest.mark.parametrize(
    ("response", "cause", "calls"),
    [
        (says(""), "empty reply", 1),
        (says(None), "empty reply", 1),
        (says("<think>Let me see", "length"), "max_tokens", 1),
        ((200, b"<html>Sign in</html>", {"content-type": "text/html"}), "not a chat completion", 1),
        ((200, b'{"choices": [', {}), "not a chat completion", 1),
        ((200, {"choices": []}, {}), "not a chat completion", 1),
        ((200, {"choices": [{"message": None}]}, {}), "not a chat completion", 1),
        ((200, [], {}), "not a chat completion", 1),
        (says(None, refusal="Not that."), "refused to reply (Not that.)", 1),
        (says([{"type": "refusal", "refusal": "Not that."}]), "refused to reply (Not that.)", 1),
        (says("Half a", "content_filter"), "refused to reply (content_filter)", 1),
        (says("I cannot.", "refusal"), "refused to reply", 1),
        (fails(200, "No such route"), "No such route", 1),
        (fails(200, "Upstream is busy", code=429), "429: Upstream is busy", 3),
        (fails(200, "Key has expired", code=401), "Key has expired", 1),
        ((200, {"error": "Unexpected endpoint"}, {}), "Unexpected endpoint", 1),
        ((200, {"object": "error", "message": "Too long"}, {}), "Too long", 1),
        ((200, {"choices": [{"error": {"message": "Cut off"}, "message": {}}]}, {}), "Cut off", 1),
        (says("Half a", "error"), "broke off", 1),
        ((400, [{"error": {"message": "Bad field"}}], {}), "400: Bad field", 1),
        (fails(400, "temperature is too low"), "temperature is too low", 2),
        (fails(429, headers={"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}), "Try later", 1),
        ("hang", "timed out after 0.2 s", 1),
        ("hang up", "Cannot reach", 1),
        (fails(400, "context\nexceeded"), "context exceeded", 1),
        (fails(401), "Put a key in the variable MEMSIM_API_KEY", 1),
        (fails(404), "no model 'm'", 1),
        (fails(408), "HTTP 408", 3),
        (fails(409), "HTTP 409", 3),
        (fails(429, headers={"retry-after-ms": "1", "retry-after": "3600"}), "limiting", 3),
        (fails(429, headers={"retry-after-ms": "3600000"}), "Try later", 1),
        (fails(429), "limiting the rate", 3),
        (fails(429, headers={"retry-after": "3600"}), "Try later", 1),
        (fails(429, code="insufficient_quota"), "out of credit", 1),
        ((502, b"Bad gateway", {}), "502: Bad gateway", 3),
    ],
)
def test_a_failure_names_its_cause_and_is_not_cached(serve, response, cause, calls):
    mock = serve(response)
    model = Model("m", mock.url, timeout=0.2 if response == "hang" else 60)
    assert cause in refusal(summarise, model)
    assert model.calls == calls
    mock.script = [says("Mended.")]
    assert summarise(Model("m", mock.url)) == "Mended."


@pytest.mark.parametrize("memory", ["summary", "facts"])
def test_a_failure_stops_the_run(serve, memory):
    assert "no model" in refusal(simulate, Model("m", serve(fails(404)).url).memory(memory))


def test_a_server_that_is_not_running(serve):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        assert url in refusal(summarise, Model("m", url, timeout=3))


def test_openai_variables_go_only_to_their_own_server(serve, monkeypatch):
    mock = serve(says("Bees."))
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Token: {KEY}")
    summarise(Model("m", mock.url))
    assert KEY not in str(mock.headers) and "authorization" not in mock.headers[0]
    monkeypatch.setenv("OPENAI_BASE_URL", mock.url + "/")
    summarise(Model("n"))
    assert mock.headers[1]["authorization"] == f"Bearer {KEY}"


def test_a_key_is_sent_and_never_shown_or_stored(serve, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("MEMSIM_API_KEY", f" {KEY}\n")
    masked = f"{KEY[:3]}***{KEY[-4:]}"
    mock = serve(fails(401, KEY), fails(400, f"bad {KEY} or {masked}"), says(f"You sent {KEY}"))
    model = Model("m", mock.url)
    assert "Check the key in MEMSIM_API_KEY" in refusal(summarise, model)
    assert "bad [key] or [key]" in refusal(summarise, model)
    assert summarise(model) == "You sent [key]"
    assert mock.headers[0]["authorization"] == f"Bearer {KEY}"
    stored = [file.read_text("ascii") for file in tmp_path.rglob("*.json")]
    assert stored and KEY not in str([stored, model, vars(model), capsys.readouterr()])


def test_a_key_that_cannot_be_sent_safely_is_refused(serve, monkeypatch):
    mock = serve(says("Bees."))
    monkeypatch.setenv("MEMSIM_API_KEY", f"“{KEY}”")
    assert "character that no key has" in refusal(summarise, Model("m", mock.url))
    monkeypatch.setenv("MEMSIM_API_KEY", KEY)
    model = Model("m", mock.url)
    model._endpoint.local = False  # the mock stands in for another computer
    assert "unencrypted" in refusal(summarise, model)
    assert not mock.bodies


def test_neither_a_proxy_nor_a_redirect_takes_a_chat_elsewhere(serve, monkeypatch):
    elsewhere = serve(says("Got it."))
    for name in ("HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, elsewhere.url.removesuffix("/v1"))
    mock = serve((307, b"", {"location": f"{elsewhere.url}/chat/completions"}))
    assert "redirects" in refusal(summarise, Model("m", mock.url))
    assert (len(mock.bodies), len(elsewhere.bodies)) == (1, 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"base_url": None}, "Say where the model runs"),
        ({"base_url": "localhost:11434"}, "web address"),
        ({"base_url": "http://localhost:port"}, "web address"),
        ({"base_url": "http://[::1"}, "web address"),
        ({"base_url": KEY}, "web address"),
        ({"base_url": f"http://me:{KEY}@localhost/v1"}, "MEMSIM_API_KEY"),
        ({"base_url": f"http://localhost/v1?key={KEY}"}, "MEMSIM_API_KEY"),
        ({"name": " "}, "name"),
        ({"max_calls": -1}, "max_calls"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"timeout": float("nan")}, "timeout"),
    ],
)
def test_bad_settings_are_refused_before_any_call(serve, options, cause):
    assert cause in refusal(Model, **{"name": "m", "base_url": serve(says("")).url} | options)


@pytest.mark.slow
def test_openai_is_optional(serve, monkeypatch):
    code = "import sys, memsim; memsim.Model; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    monkeypatch.setitem(sys.modules, "openai", None)
    assert "pip install openai" in refusal(summarise, Model("m", serve(says("")).url))
