"""Model.stream against a mock server."""

import json
import time

import pytest
from model_server import (
    KEY,
    STALLS,
    event,
    fails,
    refusal,
    says,
    serve_fixture,  # noqa: F401
    streams,
    streams_for_ever,
)

import memsim

pytest.importorskip("openai")


def request():
    chat = memsim.LiveChat("window+facts", 200, tokenizer="words", system="Be brief.")
    chat.add("I live in Leeds.")
    return chat.ask("Where do I live?")


def streamed(mock, **options):
    return "".join(memsim.Model("m", mock.url, **options).stream(request()))


def test_the_request_is_merged_and_the_reply_comes_in_pieces(serve):
    mock = serve(streams(" In", " Le", "eds,", " café\u2028 東", "京."))
    pieces = list(memsim.Model("m", mock.url).stream(request()))
    assert len(pieces) > 2 and "".join(pieces) == "In Leeds, café\u2028 東京."
    assert [message["role"] for message in mock.bodies[0]["messages"]] == ["system", "user"]


def test_a_piece_arrives_before_the_reply_ends_and_closing_hangs_up(serve):
    mock = serve(streams_for_ever(event("Hello there"), b""))
    pieces = memsim.Model("m", mock.url).stream(request())
    assert next(pieces) == "Hello"
    pieces.close()
    assert mock.dropped.wait(2)


ENDLESS = [streams_for_ever(b"", drip) for drip in (b"", b": ping\n\n", b"x", event("more "))]


@pytest.mark.parametrize("stall", [*STALLS, *ENDLESS])
def test_the_deadline_holds(serve, stall):
    mock = serve(streams("Warm."), stall)
    streamed(mock)
    started = time.monotonic()
    assert "timed out after 0.3 s" in refusal(streamed, mock, timeout=0.3)
    assert time.monotonic() - started < 3 and mock.dropped.wait(2)


@pytest.mark.parametrize(
    "thought",
    [
        [*"<think>Let me see. </think>\n"],
        [event(reasoning_content="Let me see. "), event(reasoning="Hmm. ")],
        [event([{"type": "thinking", "thinking": "Let me see. "}])],
    ],
)
def test_reasoning_is_not_shown(serve, thought):
    assert streamed(serve(streams(*thought, "In ", "Leeds."))) == "In Leeds."


def test_reasoning_with_no_opening_tag_is_shown_only_once(serve):
    model = memsim.Model("m", serve(streams("Let me ", "see. ", "</think>", "In ", "Leeds.")).url)
    assert "".join(model.stream(request())).endswith("\n\nIn Leeds.")
    assert "".join(model.stream(request())) == "In Leeds."


def test_a_model_that_is_cut_off_while_it_thinks_is_given_longer(serve):
    mock = serve(streams("<think>Let me ", finish="length"), streams("In Leeds."))
    assert streamed(mock) == "In Leeds."
    assert mock.bodies[1]["max_tokens"] > mock.bodies[0]["max_tokens"]


def test_a_reply_that_is_cut_ends_in_dots(serve):
    assert streamed(serve(streams("Once upon", " a", finish="length"))) == "Once upon a…"


def test_a_key_is_taken_out_even_if_it_comes_a_letter_at_a_time(serve, monkeypatch):
    monkeypatch.setenv("MEMSIM_API_KEY", KEY)
    mock = serve(streams(*f"It is {KEY}, I see."))
    assert streamed(mock) == "It is [key], I see."
    assert mock.headers[0]["authorization"] == f"Bearer {KEY}"


def test_a_server_that_cannot_stream_or_report_usage_still_works(serve):
    mock = serve(fails(400, "Unknown field stream_options"), says("In Leeds."))
    assert streamed(mock) == "In Leeds." and "stream_options" not in mock.bodies[1]


def test_a_redirect_is_not_followed(serve):
    elsewhere = serve(streams("Hello."))
    mock = serve((307, b"", {"location": f"{elsewhere.url}/chat/completions"}))
    assert "redirects" in refusal(streamed, mock) and not elsewhere.bodies


def test_a_request_that_the_server_cut_is_reported(serve):
    usage = {"usage": {"prompt_tokens": 100}}
    last = f"data: {json.dumps({'choices': [], **usage})}\n\n".encode()
    mock = serve(streams("Hello.", last), (200, says("Hi")[1] | usage, {}))
    long = memsim.LiveChat(tokenizer="words").ask("Many words here. " * 300)
    assert "cut a request" in refusal(list, memsim.Model("m", mock.url).stream(long))


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (streams("In ", finish=None), "broke off"),
        ((200, event("In "), streams()[2] | {"content-length": 999}), "broke off"),
        (streams("In ", b'data: {"error": {"message": "no memory"}}\n\n'), "no memory"),
        (streams(b"data: <html>\n\n"), "not a chat completion"),
        (streams(b"data: [1]\n\n"), "not a chat completion"),
        ((200, b"<html>", {"content-type": "text/html"}), "not a chat completion"),
        (streams(event(refusal="I will not.")), "refused to reply"),
        (streams(), "empty reply"),
        (fails(404), "has no model"),
        (fails(401, KEY), "refused access"),
        (fails(500), "failed"),
        ("hang up", "Cannot reach"),
    ],
)
def test_a_failure_is_one_line(serve, step, said):
    assert said in refusal(streamed, serve(step), max_calls=1)
