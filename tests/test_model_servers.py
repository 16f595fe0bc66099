"""The habits of real servers, played by a mock: strict templates and reasoning."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_server import HELLO, fails, refusal, says, simulate, summarise
from model_server import serve_fixture as serve_fixture

import memsim
from memsim import Fact, Message, Model
from memsim.chat.message import ToolCall
from memsim.chat.tokens import PREFERRED, cached_tokenizer
from memsim.client.reply_cache import ReplyCache, digest
from memsim.client.wire import merged, without_reasoning

pytest.importorskip("openai")

THOUGHT = {"type": "thinking", "thinking": [{"type": "text", "text": "job: spy"}]}
TOOL_ROUND = [
    Message("system", "Be brief."),
    Message("user", "Weather?"),
    Message("assistant", "", tool_calls=(ToolCall("1", "sky", "{}"), ToolCall("2", "wind", "{}"))),
    Message("tool", "clear", tool_call_id="1"),
    Message("tool", "calm", tool_call_id="2"),
    Message("assistant", "Fine."),
]


def alternates(roles):
    return set(roles[::2]) == {"user"} and set(roles[1::2]) <= {"assistant"}


@pytest.mark.parametrize("memory", ["window+summary+facts", "facts+search"])
def test_a_request_is_merged_as_it_is_sent_and_keeps_its_cache_key(serve, tmp_path, memory):
    mock, request = serve(says("Biscuit")), simulate(memory).ask("Who is my dog?")
    before = request.messages
    Model("m", mock.url).reply(request)
    sent = mock.bodies[0]["messages"]
    assert sent[0]["role"] == "system" and alternates([m["role"] for m in sent[1:]])
    assert len(sent) < len(before) and request.messages == before
    assert all(any(m["content"] in one["content"] for one in sent) for m in before)
    key = digest({"url": mock.url, "model": "m", "messages": before, "max_tokens": 600})
    assert (tmp_path / "replies" / f"{key}.json").is_file()


MESSAGES = st.builds(
    Message,
    st.sampled_from(["system", "user", "assistant"]),
    st.sampled_from(["", "Hi.", "Facts:\n- one\n", " two  words ", "你好。", "-1"]),
    st.sampled_from([None, None, "ann", "Bo Li"]),
)


@pytest.mark.slow
@given(st.lists(MESSAGES, max_size=8), st.booleans())
def test_merged_messages_alternate_lose_nothing_and_never_grow(history, two_roles):
    messages = [*history, *HELLO]
    sent = merged(messages, two_roles)
    assert alternates([m.role for m in sent[sent[0].role == "system" and not two_roles :]])
    assert all(any(m.content.strip() in one.content for one in sent) for m in messages)
    for tokenizer in filter(None, map(cached_tokenizer, ["words", PREFERRED[0]])):
        assert tokenizer.request_size(sent) <= tokenizer.request_size(messages)


def test_a_greeting_and_named_speakers_keep_their_labels():
    messages = [Message("assistant", "Hello"), Message("user", "Hi", "ann"), Message("user", "Yo")]
    assert merged(messages) == [Message("user", "Assistant:Hello\n\nann:Hi\n\nYo")]


@pytest.mark.parametrize("reason", ["System role not supported", "Roles must alternate"])
def test_tool_rounds_go_whole_unless_the_template_knows_only_two_roles(serve, reason):
    mock = serve(fails(400, reason), says("Yes."))
    request = memsim.simulate(memsim.Conversation(TOOL_ROUND), tokenizer="words").ask("Sure?")
    assert Model("m", mock.url).reply(request) == "Yes."
    first, second = (body["messages"] for body in mock.bodies)
    assert first == request.messages and alternates([m["role"] for m in second])
    texts = ["Be brief.\n\nWeather?", "sky {}\nwind {}", "clear\n\ncalm", "Fine.", "Sure?"]
    assert [m["content"] for m in second] == texts


def test_parameters_that_a_server_rejects_are_left_out(serve):
    by_message = fails(400, "`temperature` is deprecated for this model.")
    mock = serve(fails(400, param="max_tokens"), by_message, fails(503), fails(503), says("Bees."))
    assert summarise(Model("m", mock.url, max_tokens=900)) == "Bees."
    assert mock.bodies[-1].keys() == {"model", "messages", "max_completion_tokens"}
    assert mock.bodies[-1]["max_completion_tokens"] == 900


@pytest.mark.parametrize(
    ("rejection", "calls"),
    [
        ([fails(500, "Conversation roles must alternate")] * 3, 4),  # the client retries a 500
        ([(400, [{"error": {"message": "Developer instruction is not enabled"}}], {})], 2),
        ([fails(200, "System role not supported")], 2),
    ],
)
def test_a_rejected_role_is_noticed_in_any_kind_of_error_and_remembered(serve, rejection, calls):
    mock = serve(*rejection, says("Yes."))
    model = Model("m", mock.url)
    run = memsim.simulate(memsim.Conversation(TOOL_ROUND), tokenizer="words")
    assert model.reply(run.ask("Sure?")) == "Yes."
    assert model.calls == calls
    model.reply(run.ask("Really?"))
    assert model.calls == calls + 1
    assert alternates([m["role"] for m in mock.bodies[-1]["messages"]])


def test_a_busy_server_is_asked_again(serve):
    mock = serve(fails(429), fails(503), says("Bees."))
    model = Model("m", mock.url)
    assert summarise(model) == "Bees."
    assert model.calls == len(mock.bodies) == 3


@pytest.mark.parametrize(
    "content",
    [
        "<think>job: spy</think>\npet: bees",
        "job: spy\n</think>\n\npet: bees",
        "<thinking>job: spy</thinking><thinking>no</thinking>pet: bees",
        "pet: bees\n<think>job: spy",
        [THOUGHT, {"type": "redacted_thinking", "data": "a: b"}, {"text": "pet: bees"}],
        [{"type": "reasoning", "text": "job: spy"}, {"type": "text", "text": "pet: bees"}],
    ],
)
def test_reasoning_is_not_part_of_a_reply(serve, tmp_path, content):
    assert Model("m", serve(says(content)).url).extract("Hi") == [Fact("pet", "pet: bees")]
    assert b"spy" not in next((tmp_path / "replies").iterdir()).read_bytes()


@pytest.mark.parametrize(
    ("cached", "read"),
    [
        ("Hm.</think>Bees.", "Bees."),
        (json.dumps(THOUGHT) + "\nBees.", "Bees."),
        (json.dumps(THOUGHT), "Asked again."),
    ],
)
def test_reasoning_is_taken_out_of_cached_replies(serve, cached, read):
    mock = serve(says("First."), says("Asked again."))
    summarise(Model("m", mock.url))
    asked = {name: mock.bodies[0][name] for name in ("model", "messages", "max_tokens")}
    ReplyCache().put(asked | {"url": mock.url}, cached)
    assert summarise(Model("m", mock.url)) == read


@pytest.mark.parametrize("text", ["Asked of <think> and </think>.", "A `</think>`.", '{"age": 3}'])
def test_a_reply_that_only_mentions_a_tag_is_kept(text):
    assert without_reasoning(text) == text


def test_a_refusal_is_not_taken_for_a_message_with_no_facts(serve, tmp_path):
    assert "refused" in refusal(Model("m", serve(says(None, "content_filter")).url).extract, "Hi")
    assert not (tmp_path / "replies").exists()
