"""Agents' logs. The fixtures are made up."""

import json

import pytest

import memsim
from memsim.chat.log import LoggedCall, LoggedCompaction, Usage
from memsim.readers import read, read_text


def loaded(*lines):
    return read_text("\n".join(map(json.dumps, lines)))


def outline(chat):
    return [f"{m.role[0]}{'*' * len(m.tool_calls)} {m.content}".strip() for m in chat.messages]


def claude(uuid, parent, role, content, reply=None, output=5, **more):
    message = {"role": role, "content": content}
    if reply:
        usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "output_tokens": output}
        message |= {
            "id": reply,
            "model": "m",
            "usage": usage | {"cache_creation_input_tokens": 300},
        }
    links = {"uuid": uuid, "parentUuid": parent, "sessionId": "s"}
    return {"type": role, "message": message, **links, **more}


def use(key):
    return [{"type": "tool_use", "id": key, "name": "ls", "input": {}}]


def result(key):
    return [{"type": "tool_result", "tool_use_id": key, "content": key}]


@pytest.mark.parametrize("linked", [True, False])
def test_a_reply_split_over_lines_is_one_message_and_one_call(linked):
    lines = [
        claude("u", None, "user", "Go", timestamp="2025-01-01T00:00:00Z"),
        claude("a", "u", "assistant", [{"type": "thinking", "thinking": "hm"}], "r1", 1),
        claude("b", "a", "assistant", "On it.", "r1", 2),
        claude("c", "b", "assistant", use("x"), "r1", 3),
        claude("e", "c", "user", result("x")),
        claude("d", "c", "assistant", use("y"), "r1", 9),
        claude("f", "d", "user", result("y")),
        claude("g", "f", "assistant", [], "r2"),
    ]
    lines = [line | {"parentUuid": line["parentUuid"] if linked else None} for line in lines]
    found = loaded({"type": "summary"}, {"type": "file-history-snapshot"}, *lines)
    [chat] = found.chats
    assert outline(chat) == ["u Go", "a** On it.", "t x", "t y", "a"]
    assert chat.log.calls == (
        LoggedCall(1, Usage(321, 9, 20, 300), "m"),
        LoggedCall(4, Usage(321, 5, 20, 300), "m"),
    )
    assert (chat.messages[0].time, found.notices) == (1735689600, [])


def test_claude_code_lines_that_are_not_the_chat():
    size = {"compactMetadata": {"preTokens": 900}}
    found = loaded(
        claude("u", None, "user", "Go"),
        claude("u", None, "user", "Repeated"),
        claude("old", "u", "assistant", "Rewound", "r0"),
        claude("a", "u", "assistant", use("x"), "r1"),
        claude("m", "a", "user", "Injected", isMeta=True),
        claude("side", None, "assistant", "Aside", "r9", isSidechain=True),
        claude("t", "m", "user", result("x")),
        claude("e", "t", "assistant", "API Error", isApiErrorMessage=True),
        {"type": "system", "subtype": "compact_boundary", "uuid": "k", "parentUuid": None, **size},
        claude("l", "k", "user", "So far", isCompactSummary=True),
        claude("o", None, "user", "Another chat", sessionId="other"),
        claude("b", "l", "assistant", "Done", "r2"),
    )
    main, other = found.chats
    assert outline(main) == ["u Go", "a*", "t x", "s Injected", "a Done"]
    assert [call.place for call in main.log.calls] == [1, 4]
    assert main.log.compactions == (LoggedCompaction(4, "So far", 900),)
    assert (outline(other), other.log.calls) == (["u Another chat"], ())
    assert all(word in " ".join(found.notices) for word in ("repeated", "sub-agents", "undone"))


EARLIER = [claude("u", None, "user", "Go"), claude("a", "u", "assistant", "Gone", "r1")]
RESUMED = [
    *EARLIER,
    claude("v", "a", "user", "Again", sessionId="new"),
    claude("b", "v", "assistant", "Done", "r2", sessionId="new"),
]


@pytest.mark.parametrize(
    ("files", "places"),
    [
        ({"new": RESUMED}, [[3]]),
        ({"renamed": RESUMED}, [[3]]),
        ({"new": RESUMED[:3]}, [[]]),
        ({"new": RESUMED, "s": EARLIER}, [[3], [1]]),
        ({"s": RESUMED}, [[1, 3]]),  # the earlier run's own file, which the later one added to
        ({"joined": EARLIER + RESUMED}, [[1, 3]]),
    ],
)
def test_a_resumed_log_does_not_count_the_earlier_runs_calls(tmp_path, files, places):
    for name, lines in files.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    chats = read(tmp_path).chats
    assert [[call.place for call in chat.log.calls] for chat in chats] == places
    assert [[call.place for call in chat.log.ledger] for chat in chats] == places
    assert outline(chats[0])[:3] == ["u Go", "a Gone", "u Again"]


def test_a_sub_agents_own_file_is_read():
    lines = [claude("u", None, "user", "Go"), claude("a", "u", "assistant", "Done", "r")]
    [chat] = loaded(*(line | {"isSidechain": True} for line in lines)).chats
    assert len(chat.log.calls) == 1


def pi(role, content, sent=None, **more):
    if sent is not None:
        more["usage"] = {"input": sent, "cacheRead": 2 * sent, "cost": {"total": sent / 100}}
    return {"type": "message", "message": {"role": role, "content": content, **more}}


def test_pi_bills_empty_replies_and_not_aborted_ones():
    call = [{"type": "toolCall", "id": "x", "name": "ls", "arguments": {}}]
    [chat] = loaded(
        {"type": "session"},
        pi("user", "Go"),
        pi("assistant", [], 0),
        pi("assistant", [call[0] | {"id": "cut"}], 10),
        pi("assistant", call, 20),
        pi("toolResult", [{"type": "image", "data": "AAAA"}], toolCallId="x"),
        {"type": "compaction", "summary": "So far", "tokensBefore": 60, "firstKeptEntryIndex": 4},
        pi("bashExecution", None, command="pwd", output="/"),
        pi("assistant", [], 30),
    ).chats
    assert outline(chat) == [
        "u Go",
        "a*",
        "t [no result]",
        "a*",
        "t [image]",
        "s Ran `pwd`\n/",
        "a",
    ]
    assert [(c.place, c.usage.sent, c.usage.dollars) for c in chat.log.calls] == [
        (1, 30, 0.1),
        (3, 60, 0.2),
        (6, 90, 0.3),
    ]
    assert chat.log.compactions == (LoggedCompaction(5, "So far", 60),)


def test_a_log_that_has_been_through_other_tools():
    reply = pi("assistant", "Done", usage={"input": "3", "cost": {"total": "1.5e-05"}})
    [chat] = loaded({"note": 1}, pi("user", "Go"), reply | {"type": " Message"}).chats
    assert chat.log.calls == (LoggedCall(1, Usage(3, dollars=1.5e-05)),)


def test_pi_follows_the_last_branch():
    lines = [("a", None, "user"), ("b", "a", "assistant"), ("c", "a", "assistant")]
    [chat] = loaded(*(pi(r, key) | {"id": key, "parentId": up} for key, up, r in lines)).chats
    assert outline(chat) == ["u a", "a c"]


def item(kind, **more):
    return {"type": "response_item", "payload": {"type": kind, **more}}


def count(sent, total):
    last = {"input_tokens": sent, "cached_input_tokens": 40, "output_tokens": 7}
    info = {"last_token_usage": last, "total_token_usage": {"input_tokens": total}}
    return {"type": "event_msg", "payload": {"type": "token_count", "info": info}}


CODEX = {
    "r": item("reasoning", encrypted_content="AAAA", content=None),
    "m": item("message", role="assistant", content=[{"type": "output_text", "text": "Hm"}]),
    "x": item("function_call", call_id="x", name="ls", arguments="{}"),
    "X": item("function_call_output", call_id="x", output="x"),
    "y": item("custom_tool_call", call_id="y", name="patch", input="+"),
    "Y": item("custom_tool_call_output", call_id="y", output="y"),
    "1": count(100, 100),
    "2": count(100, 200),
    "0": {"type": "event_msg", "payload": {"type": "token_count", "info": None}},
    "k": {
        "type": "token_usage_record",
        "payload": {"usage": count(100, 0)["payload"]["info"]["last_token_usage"]},
    },
}


@pytest.mark.parametrize(
    "order",
    [
        "rmxy1XYm2",
        "0rmxyXY1m2",
        "1rmxyXY2m",
        "mxXyY1m2",
        "mxy1XY1m22",
        "mxyk1XYmk2",
        "mxykXYmk",
        "mxy1XYm2r",
    ],
)
def test_codex_counts_each_call_once_wherever_its_usage_is_written(order):
    found = loaded(
        {"type": "session_meta", "payload": {"base_instructions": {"text": "Be brief"}}},
        item("message", role="user", content="<environment_context>/</environment_context>"),
        {"type": "turn_context", "payload": {"model": "m"}},
        item("message", role="user", content="Go"),
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Go"}},
        *map(CODEX.get, order),
        {"type": "compacted", "payload": {"message": "So far"}},
    )
    [chat] = found.chats
    assert (chat.system_length, found.notices) == (2, [])
    assert outline(chat)[2:] == ["u Go", "a** Hm", "t x", "t y", "a Hm"]
    assert chat.log.calls == tuple(LoggedCall(n, Usage(100, 7, 40), "m") for n in (3, 6))
    assert chat.log.compactions == (LoggedCompaction(7, "So far"),)


ASK, REPLY = {"role": "user", "content": "Go"}, {"role": "assistant", "content": "Done"}


def test_swe_agent_has_totals_and_its_demonstration_makes_no_call():
    history = [ASK, REPLY | {"is_demo": True}, ASK, ASK, REPLY]
    stats = {"tokens_sent": 50, "tokens_received": 2, "instance_cost": 0.5, "api_calls": 1}
    run = {"trajectory": [{"messages": history[:3]}], "history": history}
    [chat] = loaded(run | {"info": {"model_stats": stats}}).chats
    assert (chat.log.calls, chat.log.total) == ((LoggedCall(4),), Usage(50, 2, dollars=0.5))


def test_an_unanswered_turn_of_tau_bench_has_no_call():
    chats = loaded([{"task_id": n, "traj": [ASK, REPLY, ASK]} for n in (0, 1)]).chats
    assert [chat.log.calls for chat in chats] == [(LoggedCall(1),)] * 2


def test_public_logs_give_their_own_figures(shared):
    [swe], [coding], tau = (
        read(shared / "agent_logs" / name).chats
        for name in ("swe_agent.traj", "pi_coding.jsonl", "tau_airline.json")
    )
    size = memsim.get_tokenizer("cl100k_base").request_size
    sizes = [size(swe.messages[: call.place]) for call in swe.log.calls]
    assert (len(sizes), sum(sizes), swe.log.total.sent) == (12, 122_612, 122_612)
    dollars = [call.usage.dollars for call in coding.log.calls]
    assert (len(coding.turns), len(dollars), round(sum(dollars), 2)) == (88, 439, 30.33)
    assert sum(len(chat.log.calls) for chat in tau) == 285
