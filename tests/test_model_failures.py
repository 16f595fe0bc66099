"""How Model fails, and where keys and chats may go, against a mock server."""

import _thread
import asyncio
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from model_server import KEY, STALLS, fails, refusal, says, simulate, summarise
from model_server import serve_fixture as serve_fixture

from memsim import Model
from memsim.client.deadline import Deadline

pytest.importorskip("openai")


@pytest.mark.parametrize(
    ("response", "cause", "calls"),
    [
        (says(""), "empty reply", 1),
        (says(None), "empty reply", 1),
        (says("<think>Let me see", "length"), "max_tokens", 2),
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
        (fails(200, "Upstream is busy", code=429), "in place of a reply (Upstream is busy)", 1),
        (fails(200, "Key has expired", code=401), "Key has expired", 1),
        ((200, {"error": "Unexpected endpoint"}, {}), "Unexpected endpoint", 1),
        ((200, {"object": "error", "message": "Too long"}, {}), "Too long", 1),
        ((200, {"choices": [{"error": {"message": "Cut off"}, "message": {}}]}, {}), "Cut off", 1),
        (says("Half a", "error"), "broke off", 1),
        (says("Half a", "abort"), "broke off", 1),
        (says("Half a", "insufficient_system_resource"), "broke off", 1),
        (says("Half a", "RECITATION"), "refused to reply", 1),
        ((400, [{"error": {"message": "Bad field"}}], {}), "Bad field", 1),
        (fails(400, "temperature is too low"), "temperature is too low", 2),
        ((200, b"", {}), "not a chat completion (it is empty)", 1),
        ((200, says("Half a")[1] | {"error": "Cut off"}, {}), "Cut off", 1),
        pytest.param("hang up", "Cannot reach", 3, marks=pytest.mark.slow),
        ((400, b"", {}), "400: no reason given", 1),
        (fails(403), "refused access (HTTP 403)", 1),
        (fails(400, "context\nexceeded"), "context exceeded", 1),
        (fails(401), "Put a key in the variable MEMSIM_API_KEY", 1),
        (fails(404), "no model 'm'", 1),
        (fails(408), "HTTP 408", 3),
        (fails(409), "HTTP 409", 3),
        (fails(429), "limiting the rate", 3),
        (fails(429, code="insufficient_quota"), "out of credit", 3),
        ((502, b"Bad gateway", {}), "502: Bad gateway", 3),
    ],
)
def test_a_failure_names_its_cause_and_is_not_cached(serve, response, cause, calls):
    mock = serve(response)
    model = Model("m", mock.url)
    assert cause in refusal(summarise, model)
    assert model.calls == len(mock.bodies) == calls
    mock.script = [says("Mended.")]
    assert summarise(Model("m", mock.url)) == "Mended."


@pytest.mark.parametrize("memory", ["summary", "facts"])
def test_a_failure_stops_the_run(serve, memory):
    assert "no model" in refusal(simulate, Model("m", serve(fails(404)).url).memory(memory))


def test_a_server_that_is_not_running(serve):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        assert f"Cannot reach {url}" in refusal(summarise, Model("m", url, max_calls=1))


@pytest.mark.parametrize("cap", [1, 2])
def test_the_cap_stops_retries(serve, cap):
    mock = serve(fails(503, "Loading"))
    model = Model("m", mock.url, max_calls=cap)
    assert "503: Loading" in refusal(summarise, model)
    assert f"cap of {cap} calls" in refusal(summarise, model)
    assert model.calls == len(mock.bodies) == cap


def test_the_cap_stops_a_call_without_a_rejected_parameter(serve):
    mock = serve(fails(400, "No temperature here"), says("Bees."))
    assert "cap of 1 calls" in refusal(summarise, Model("m", mock.url, max_calls=1))
    assert len(mock.bodies) == 1


def calls_have_ended():
    """Whether nothing is left running that could send another request."""
    threads = [thread for thread in threading.enumerate() if thread.name == "memsim call"]
    for thread in threads:
        thread.join(10)
    return not any(thread.is_alive() for thread in threads)


@pytest.mark.slow
@pytest.mark.parametrize("stall", STALLS)
def test_a_reply_that_never_ends_times_out_and_is_abandoned(serve, stall):
    mock = serve(stall, says("Bees."))
    model = Model("m", mock.url, timeout=1)
    assert "timed out after 1 s, with no complete reply" in refusal(summarise, model)
    assert mock.dropped.wait(10) and calls_have_ended()
    assert model.calls == len(mock.bodies) == 1
    assert summarise(Model("m", mock.url)) == "Bees."


@pytest.mark.slow
@pytest.mark.parametrize("status", [429, 503])
def test_a_long_retry_after_does_not_outlast_the_timeout(serve, status):
    mock = serve(fails(status, headers={"retry-after": "50"}), says("Too late."))
    model = Model("m", mock.url, timeout=1)
    assert f"timed out after 1 s, while retrying after HTTP {status}" in refusal(summarise, model)
    assert calls_have_ended()
    assert model.calls == len(mock.bodies) == 1


@pytest.mark.slow
def test_retries_share_one_timeout(serve):
    busy = fails(503, headers={"retry-after-ms": "600"})
    mock = serve(busy, fails(400, "No temperature here"), busy, says("Too late."))
    assert "timed out after 1 s" in refusal(summarise, Model("m", mock.url, timeout=1))


def test_work_that_ignores_one_cancellation_is_still_stopped():
    async def stubborn():
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(60)
        await asyncio.sleep(60)

    with pytest.raises(TimeoutError):
        Deadline(0.1).run(stubborn())
    assert calls_have_ended()


def in_a_thread(action):
    with ThreadPoolExecutor() as pool:
        return pool.submit(action).result()


def in_an_event_loop(action):
    """As in a notebook. The loop has its own thread, since a browser test may have left one."""

    async def cell():
        return action()

    return in_a_thread(lambda: asyncio.run(cell()))


@pytest.mark.parametrize("place", [in_a_thread, in_an_event_loop])
def test_replies_and_timeouts_work_wherever_the_call_is_made(serve, place):
    good = Model("m", serve(says("Bees.")).url)
    stalled = Model("m", serve("blank lines").url, timeout=0.2)
    assert place(lambda: summarise(good)) == "Bees."
    assert "timed out after 0.2 s" in place(lambda: refusal(summarise, stalled))


def test_ctrl_c_stops_a_call(serve):
    mock = serve("blank lines", says("Bees."))
    model = Model("m", mock.url)

    def interrupt():
        if mock.asked.wait(60):
            _thread.interrupt_main()  # as Jupyter does on Windows: it cannot break into a wait

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        summarise(model)
    assert mock.dropped.wait(10) and calls_have_ended()
    assert summarise(model) == "Bees."
    assert model.calls == 2


@pytest.mark.slow
def test_python_exits_cleanly_after_a_timeout(serve):
    code = f"""
import memsim
try:
    memsim.Model("m", {serve("blank lines").url!r}, timeout=0.5).extract("Hi")
except memsim.MemsimError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert "timed out after 0.5 s" in done.stdout
    assert (done.returncode, done.stderr) == (0, "")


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


@pytest.mark.parametrize(
    "response",
    [
        fails(200, f"bad {KEY}"),
        (200, f"<p>bad {KEY}</p>".encode(), {}),
        (500, [{"detail": f"bad {KEY}"}], {}),
        says(None, refusal=f"bad {KEY}"),
    ],
)
def test_no_kind_of_error_quotes_the_key(serve, monkeypatch, response):
    monkeypatch.setenv("MEMSIM_API_KEY", KEY)
    assert "bad [key]" in refusal(summarise, Model("m", serve(response).url))


def test_a_retry_has_the_same_safeguards(serve, monkeypatch):
    monkeypatch.setenv("MEMSIM_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    mock = serve(fails(503), says("Bees."))
    summarise(Model("m", mock.url))
    assert [headers["authorization"] for headers in mock.headers] == [f"Bearer {KEY}"] * 2
    assert "org-private" not in str(mock.headers)


def test_a_key_that_cannot_be_sent_safely_is_refused(serve, monkeypatch):
    mock = serve(says("Bees."))
    monkeypatch.setenv("MEMSIM_API_KEY", f"“{KEY}”")
    assert "character that no key has" in refusal(summarise, Model("m", mock.url))
    monkeypatch.setenv("MEMSIM_API_KEY", KEY)
    model = Model("m", mock.url)
    model._endpoint.address.local = False  # the mock stands in for another computer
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
