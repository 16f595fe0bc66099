"""OpenAI messages and their relatives, ShareGPT and LoCoMo."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import memsim
from memsim import Probe
from memsim.readers import read, read_text
from memsim.support.paths import bundled

ASK = {"role": "user", "content": "Tide?"}
REPLY = {"role": "assistant", "content": "High at six."}
CHAT = {"messages": [ASK, REPLY]}


def loaded(value):
    return read_text(json.dumps(value))


def texts(chat):
    return [message.content for message in chat.messages]


def jsonl(*values):
    return "\n".join(json.dumps(value, ensure_ascii=False) for value in values)


def assert_valid_for_an_api(chat):
    waiting = []
    for message in chat.messages:
        if message.role == "tool":
            waiting.remove(message.tool_call_id)
        else:
            assert waiting == []
            waiting = [call.id for call in message.tool_calls]
            assert all(waiting)
    assert waiting == []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (json.dumps([ASK, REPLY]), 1),
        (json.dumps(CHAT, indent=2), 1),
        (json.dumps([{}, CHAT, CHAT]), 2),
        (json.dumps([[ASK, REPLY], [ASK, REPLY]]), 2),
        (json.dumps({"conversations": [{}, CHAT, CHAT]}), 2),
        (json.dumps([{"conversations": [CHAT, CHAT]}]), 2),
        (json.dumps({"conversations": [ASK, REPLY]}), 1),
        (json.dumps(CHAT).replace("role", "Role").replace("user", "USER"), 1),
        (json.dumps(CHAT, indent=1) + json.dumps(CHAT, indent=1), 2),
        (f"```json\n{json.dumps(CHAT, indent=1)}\n```", 1),
        (jsonl(ASK, REPLY), 1),
        (jsonl(CHAT, CHAT, CHAT), 3),
        (jsonl([ASK, REPLY], [ASK, REPLY]), 2),
        (jsonl({"custom_id": "a", "body": CHAT}, {"body": CHAT}), 2),
    ],
)
def test_layouts(text, count):
    assert [texts(chat) for chat in read_text(text).chats] == [["Tide?", "High at six."]] * count


def test_content_of_every_kind():
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    [chat] = loaded(
        [
            {"role": "developer", "content": "Be kind."},
            {"role": "user", "content": [{"type": "text", "value": "See"}, picture], "name": "Al"},
            {"role": "assistant", "content": None, "refusal": "No.", "function_call": None},
            {"role": "user", "content": float("nan")},
            {"role": "user", "content": "half \ud83d pair <|endoftext|>"},
        ]
    ).chats
    assert texts(chat) == ["Be kind.", "See\n[image]", "No.", "", "half \ufffd pair <|endoftext|>"]
    assert (chat.messages[0].role, chat.messages[1].name) == ("system", "Al")


def test_only_a_line_feed_ends_a_line():
    odd = {"role": "user", "content": "a\u2028b\x85c"}
    assert texts(read_text(jsonl(odd, REPLY)).chats[0])[0] == "a\u2028b\x85c"


@pytest.mark.parametrize(
    "time",
    [
        1735689600,
        1735689600000,
        "1735689600",
        "2025-01-01",
        "2025-01-01T05:30:00+05:30",
        "1 January 2025 02:00 GMT+2",
    ],
)
def test_times_are_unix_seconds(time):
    assert loaded([{**ASK, "time": time}]).chats[0].messages[0].time == 1735689600


@pytest.mark.parametrize("time", [True, float("inf"), 10**400, "at noon", "10:30:00", "01/02/2025"])
def test_doubtful_times_are_left_out(time):
    assert loaded([{**ASK, "time": time}]).chats[0].messages[0].time is None


@pytest.mark.parametrize(
    "record",
    [
        [
            ASK,
            {"role": "assistant", "function_call": {"name": "tide", "arguments": "{}"}},
            {"role": "function", "name": "tide", "content": "6"},
            REPLY,
        ],
        {
            "input": [
                ASK,
                {"type": "reasoning"},
                {"type": "function_call", "call_id": "c", "id": "x", "name": "tide"},
                {"type": "function_call_output", "call_id": "c", "output": "6"},
                REPLY,
            ]
        },
        [
            ASK,
            {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "tide"}]},
            {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": "c", "content": "6"}],
            },
            REPLY,
        ],
        {
            "conversations": [
                {"from": "Human", "value": "Tide?"},
                {"from": "function_call", "value": '{"name": "tide", "arguments": {}}'},
                {"from": "observation", "value": "6"},
                {"from": "GPT", "value": "High at six."},
            ]
        },
    ],
)
def test_each_way_of_writing_a_tool_call(record):
    result = loaded(record)
    [chat] = result.chats
    assert texts(chat) == ["Tide?", "", "6", "High at six."]
    assert (len(chat.turns), chat.messages[1].tool_calls[0].name, result.notices) == (1, "tide", [])
    assert_valid_for_an_api(chat)


IDS = st.sampled_from(["a", "b", "call_1", None])
CALLS = st.lists(IDS, min_size=1, max_size=3, unique=True).map(
    lambda ids: {"role": "assistant", "tool_calls": [{"id": i, "name": "f"} for i in ids]}
)
RESULTS = IDS.map(lambda i: {"role": "tool", "tool_call_id": i, "content": "r"})


@given(st.lists(st.sampled_from([ASK, REPLY]) | CALLS | RESULTS, max_size=10))
def test_calls_and_results_always_pair(messages):
    [chat] = loaded([ASK, *messages]).chats
    assert_valid_for_an_api(chat)
    assert len(chat.turns) == 1 + messages.count(ASK)


def test_probes_follow_their_messages_when_others_are_skipped():
    probes = [
        {"question": "When?", "answers": "six", "evidence": [2], "outdated": [5], "kind": "time"},
        {"question": "Where?", "evidence": [9]},
        {"answers": ["x"]},
    ]
    messages = [{"type": "item_reference", "id": "x"}, ASK, REPLY]
    result = loaded({"title": "Harbour", "system": "Hi", "messages": messages, "probes": probes})
    [chat] = result.chats
    assert chat.probes == (Probe("When?", ["six"], [2], "time", ["5"]),)
    assert texts(chat) == ["Hi", "Tide?", "High at six."]
    assert "'item_reference'" in result.notices[0]
    assert "Skipped 2 probes" in result.notices[1]


def test_probes_are_dropped_when_broken_json_may_have_moved_them():
    record = {"messages": [ASK, REPLY, ASK, REPLY], "probes": [{"question": "?", "evidence": [1]}]}
    result = read_text(json.dumps(record).replace('"Tide?"', "Tide?", 1))
    assert (len(result.chats[0].messages), result.chats[0].probes) == (3, ())


@pytest.mark.parametrize("name", memsim.EXAMPLES)
def test_example_files_load_as_the_examples(name):
    result = read(bundled("data") / "conversations" / f"{name}.json")
    assert (result.chats, result.notices) == ([memsim.example(name)], [])


def test_sharegpt_keeps_markup():
    turns = [{"from": "gpt", "value": "<p>Hi</p>"}, {"from": "human", "value": "Hoo"}]
    [chat] = loaded([{"id": 7, "system": "Be wise.", "conversations": turns}]).chats
    assert (chat.title, texts(chat)) == ("7", ["Be wise.", "<p>Hi</p>", "Hoo"])


TALK = {
    "speaker_a": "Ada",
    "speaker_b": "Ben",
    "session_10": [{"speaker": "Ben", "dia_id": "D10:1", "text": "Look", "blip_caption": "a kiln"}],
    "session_2": [
        {"speaker": "Ada", "dia_id": "D2:1", "text": "Hello"},
        {"speaker": "Ben", "dia_id": "D2:2", "text": "Hi"},
    ],
    "session_2_date_time": "12:30 am on 2 January, 2025",
    "session_2_summary": "They meet.",
    "session_11_date_time": "1:00 pm on 3 March, 2025",
}
QA = [
    {"question": "A?", "answer": 2025, "evidence": ["D2:02; D:10:1", "D2:2", "D"], "category": 1},
    {"question": "B?", "answer": "x", "evidence": ["D2:9"], "category": 4},
    {"question": "C?", "adversarial_answer": "x", "evidence": ["D2:1"], "category": 5},
]


@pytest.mark.parametrize("record", [[{"conversation": TALK, "qa": QA}], {**TALK, "qa": QA}])
def test_locomo_in_both_layouts(record):
    result = loaded(record)
    [chat] = result.chats
    assert [(m.role, m.name, m.content, m.time) for m in chat.messages] == [
        ("user", "Ada", "Hello", 1735777800),
        ("assistant", "Ben", "Hi", 1735777800),
        ("assistant", "Ben", "Look [image: a kiln]", None),
    ]
    assert chat.probes == (Probe("A?", ["2025"], [1, 2], "multi-hop", needs_all=True),)
    [notice] = result.notices
    assert "no usable evidence (1)" in notice
    assert "category 5 (1)" in notice


def test_public_locomo(shared):
    path = shared / "locomo" / "locomo5.json"
    chats = read(path).chats
    for chat, raw in zip(chats, json.loads(path.read_bytes()), strict=True):
        sessions = [value for value in raw["conversation"].values() if isinstance(value, list)]
        assert (chat.title, len(chat.messages)) == (raw["sample_id"], sum(map(len, sessions)))
        assert all(message.time for message in chat.messages)
    assert sum(len(chat.probes) for chat in chats) == 760
