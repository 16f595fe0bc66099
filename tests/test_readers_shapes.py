"""Other products' files are read, or refused, and never misread in silence."""

import csv
import io
import json
from pathlib import Path

import pytest

from memsim import MemsimError, Message
from memsim.readers import read, read_text, table

INPUTS = Path(__file__).parent / "fixtures" / "inputs"
LEEKS = ["When do I sow leeks?", "Sow them in March.", "How deep?", "About one centimetre."]
PLAIN = (
    "claude_code.jsonl claude_page_copy.txt codex_rollout.jsonl cursor_transcript.jsonl "
    "deepseek_conversations.json exporter_prompt_response.md gemini_takeout.json grok_export.json "
    "langchain_messages_to_dict.json librechat.json longmemeval.json sillytavern.jsonl "
    "vscode_copilot_copy.txt"
)
# The roles in each chat, with a star for a tool call; and one message, by its position.
OTHERS = {
    "ai_sdk_ui_messages.json": ("UA*TA", 3, LEEKS[1]),
    "anthropic_web_search.json": ("UA", 1, LEEKS[1]),
    "chatbotui_prompt.json": ("SUAUA", 0, "You advise gardeners."),
    "chatgpt_deep_research.json": (
        "UAUA",
        1,
        "# Leek rust\nWide spacing and crop rotation keep it down.",
    ),
    "chatgpt_file_only_turn.json": ("UAUA", 2, "[file]"),
    "chatgpt_link_marks.json": ("UA", 1, "Try Fenwick Seeds and the Oakley Dibber."),
    "facts_pasted_letter.txt": ("UAUA", 3, "It is already correct."),
    "flat_rows.jsonl": ("UA UA", 2, "How deep?"),
    "gemini_api_tools.json": ("SUA*TA", 4, LEEKS[1]),
    "gptme_tool_output.jsonl": ("UA*TA", 2, "March"),
    "indented_label.txt": ("UAUA", 2, "How deep?"),
    "instructions.csv": ("UA UA", 0, "Translate to French\n\nGood morning"),
    "langgraph_kwargs_calls.json": ("UA*TA", 2, "March"),
    "named_user.txt": ("UAUA", 2, "How deep?"),
    "open_fence.txt": ("UAUAUA", 2, "Mend it"),
    "otel_parts.json": ("UA*TA", 0, LEEKS[0]),
    "paste_with_table.txt": (
        "U",
        0,
        "Make me flashcards\nquestion,answer\nSow when?,March\nHow deep?,One centimetre",
    ),
    "system_by_row.csv": ("SUA SUA", 3, "Be a pirate"),
}


def roles(chats):
    return " ".join(
        "".join(m.role[0].upper() + "*" * len(m.tool_calls) for m in chat.messages)
        for chat in chats
    )


def texts(chats):
    return [message.content for chat in chats for message in chat.messages]


def loaded(value):
    return read_text(value if isinstance(value, str) else json.dumps(value))


def user(content="a", **more):
    return {"role": "user", "content": content, **more}


def reply(content="b", **more):
    return {"role": "assistant", "content": content, **more}


@pytest.mark.parametrize("name", PLAIN.split())
def test_one_chat_as_many_products_save_it(name):
    chats = read(INPUTS / name).chats
    assert (roles(chats), texts(chats)) == ("UAUA", LEEKS)
    assert [probe.evidence for probe in chats[0].probes] == [(1,)] * (name == "longmemeval.json")


@pytest.mark.parametrize("name", OTHERS)
def test_files_with_something_more(name):
    chats, (order, place, text) = read(INPUTS / name).chats, OTHERS[name]
    assert (roles(chats), texts(chats)[place]) == (order, text)


@pytest.mark.parametrize(
    "value",
    [
        (INPUTS / "aider_history.md").read_text(encoding="utf-8"),
        [["user", "a"], ["assistant", "b"]],
        {"requests": [{"message": {"text": "a"}}]},
        {"messages": [{"role": "user", "msg": "a"}]},
        {"mapping": {"1": {"parent": None, "role": "user", "text": "a"}}},
    ],
)
def test_an_unknown_format_is_refused_with_a_shape_to_convert_it_to(value):
    with pytest.raises(MemsimError, match="simplest shape|like 'User: Hi'") as refusal:
        loaded(value)
    assert "no text" not in str(refusal.value)


@pytest.mark.parametrize("block", [{"type": "hologram", "text": "AAAA"}, {"hologram": "AAAA"}])
def test_an_unknown_block_is_a_placeholder_with_a_notice(block):
    result = loaded([user([block, {"type": "text", "text": "a"}])])
    assert (texts(result.chats), "'hologram'" in result.notices[0]) == (
        ["[unknown content]\na"],
        True,
    )
    with pytest.warns(UserWarning, match="hologram"):
        assert Message.from_dict(user([block])).content == "[unknown content]"


def test_from_dict_reads_the_same_blocks():
    call = {"type": "tool_use", "id": "c", "name": "f", "input": {"n": 1}}
    made = Message.from_dict(reply([{"type": "thinking", "signature": "AAAA"}, call]))
    assert made.shown == '(calls f with {"n": 1})'
    result = {"type": "tool_result", "tool_use_id": "c", "content": {"file": "a", "size": 2}}
    assert Message.from_dict(user([result])) == Message(
        "tool", '{"file": "a", "size": 2}', tool_call_id="c"
    )


def langchain(name, **kwargs):
    return {"lc": 1, "type": "constructor", "id": ["messages", name], "kwargs": kwargs}


TREE = [user(id=1, parent_id=None), reply("x", id=2, parent_id=1), reply(id=3, parent_id=1)]
SHAPES = [
    (
        [
            user([{"text": "a"}, {"image": {"source": {"bytes": "AAAA"}}}]),
            reply([{"toolUse": {"toolUseId": "c", "name": "f"}}]),
            user([{"toolResult": {"toolUseId": "c", "content": [{"json": [6]}]}}]),
        ],
        "UA*T",
        ["a\n[image]", "", "[6]"],
    ),
    ([langchain("HumanMessage", content="a"), langchain("AIMessage", content="b")], "UA", "ab"),
    ({"events": [{"author": "x", "content": {"role": "user", "parts": ["a"]}}]}, "U", "a"),
    (TREE, "UA", "ab"),
    ("id,parent,role,text\n1,,me,a\n2,1,ai,b\n3,,me,c\n4,3,ai,d\n5,,me,e", "UAUAU", "abcde"),
    ("id,children,role,text\n1,3,me,a\n2,3,ai,b\n3,3,me,c", "UAU", "abc"),
    ([user(id=1), *TREE[1:]], "UA", "ab"),
    ({"messages": TREE, "currentId": 2}, "UA", "ax"),
    ({"messages": [*TREE, user("c", id=4, parent_id=None)]}, "U", "c"),
    ("id,parent_id,role,text\n1,,user,a\n2,1,ai,x\n3,1,ai,b", "UA", "ab"),
    ({"one": {"messages": [user()]}, "two": {"messages": [user("c")]}}, "U U", "ac"),
    ({"messages": [user(time=30), reply(time=20), user("c", time=10)]}, "UAU", "cba"),
    ([user(time=50), reply(time=40)], "UA", "ab"),
    ([user(id=1, children=[2, 3]), reply("x", id=2), reply(id=3)], "UA", "ab"),
    ("chat,turn,role,text\nx,2,ai,b\ny,1,me,e\nx,3,me,c\nx,1,me,a\nx,4,ai,d", "UAUA U", "abcde"),
    ("turn,role,text\n1,ai,b\n2,ai,d\n1,me,a\n2,me,c", "UAUA", "abcd"),
    ("turn,prompt,response\n1,a,b\n10,e,f\n2,c,d", "UAUAUA", "abcdef"),
    ({"messages": [user("c", index=2), user(index=0), reply(index=1)]}, "UAU", "abc"),
    ({"messages": [user(time=1), user("c", time=3), reply(time=2)]}, "UAU", "abc"),
    ([user(index=5), reply(index=0), user("c", index=6), reply("d", index=1)], "UAUA", "abcd"),
    ('role,text\nme,"[{""type"":""image"",""data"":""AAAA""}]"', "U", ["[image]"]),
    ('role,text\nme,"[{""type"":""cat""}]"\nai,[]', "UA", ['[{"type":"cat"}]', "[]"]),
    ("| role | content |\n|---|---|\n| user | a |", "U", "a"),
    ("Q: a\nA: b", "UA", "ab"),
    ("User: a\nQ: x\nA: y\nAssistant: b", "UA", ["a\nQ: x\nA: y", "b"]),
    ("[10:01] User: a\n**AI (10:02):** b\n\tUser: c", "UAU", "abc"),
    ("User: a\nModel: b\nUser: c\nModel: d", "UAUA", "abcd"),
    ("User: a\nNote: b\nUser: c", "UU", ["a\nNote: b", "c"]),
    ("case,role,text\n1,me,a\n1,ai,b\n2,me,c", "UA U", "abc"),
    ({"messages": [reply(time=20), user(time=10)]}, "UA", "ab"),
    ({"messages": [user()], "completion": "b"}, "UA", "ab"),
    (
        {"request": {"messages": [user()]}, "response": {"choices": [{"message": reply()}]}},
        "UA",
        "ab",
    ),
    ({"query": "c", "response": "d", "history": [["a", "b"]]}, "UAUA", "abcd"),
    ({"instruction": "c", "output": "d", "history": [user(), reply()]}, "UAUA", "abcd"),
    ({"question": "c", "answer": "d", "chat_history": [{"human": "a", "ai": "b"}]}, "UAUA", "abcd"),
    ('query,response,history\na,b,[]\ne,f,"[[""c"",""d""]]"', "UA UAUA", "abcdef"),
    ("time,role,text\n2026-03-01 09:00,ai,a\n2026-03-01 09:00,me,b", "AU", "ab"),
    (
        "date,role,text\n2026-03-01,ai,a\n2026-03-01,me,b\n2026-03-02,ai,c\n2026-03-02,me,d",
        "AUAU",
        "abcd",
    ),
    ("Platform: Web\nRegion: North West\n\nrole,text\nme,a\nai,b", "UA", "ab"),
    ("Customer: Dana Smith\nAgent: Ines\n\nrole,text\ncustomer,a\nagent,b", "UA", "ab"),
    ("Tom: Sort this.\nrole,text\nAnn: b", "UA", ["Sort this.\nrole,text", "b"]),
]


@pytest.mark.parametrize(("value", "order", "said"), SHAPES)
def test_shapes(value, order, said):
    chats = loaded(value).chats
    assert (roles(chats), texts(chats)) == (order, list(said))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([user(children=[reply()])], "flat list"),
        ("turn,role,text\n1,me,a\n2,ai,b\n1,me,c\n2,ai,d", "numbers start again"),
        ("id,parent,role,text\n1,,me,a\n2,1,ai,b\n4,3,ai,d\n5,4,me,e", "broken link"),
        ({"query": "c", "response": "d", "history": ["a", "b"]}, "who said 'a'"),
        ('id;log\n1;"Customer: a\nAgent: b"\n2;"Customer: c\nAgent: d"', "transcript in a cell"),
        ('log,id\n"Tom: a\nAnn: b\nTom: c\nAnn: d\nTom: e",1', "transcript in a cell"),
        ("You\nMake a card\nChatGPT\nHere it is.\nQ: a\nA: b", "like 'User: Hi'"),
        ("Why?\nChatGPT said:\nb\nYou said:\nc", "Put 'You said:'"),
    ],
)
def test_what_would_take_a_guess_is_refused(value, cause):
    with pytest.raises(MemsimError, match=cause):
        loaded(value)


@pytest.mark.parametrize(
    ("value", "notice"),
    [
        ("role,content,remark\nuser,a,two words", "'remark'"),
        ("prompt,response,response_b\na,b,c", "'response_b'"),
        ({"messages": [user()], "remark": "two words"}, "'remark'"),
        ("batch,role,text\n1,me,a\n1,ai,b\n2,me,c", "as one chat"),
        ("prompt,response\na,b\nc,d", "as one chat"),
        ([{"prompt": "a", "reply": "b", "time": f"200{n}-01-01"} for n in "21435"], "file's order"),
        ([user(images=["AAAA"])], "attachments"),
        ({"chosen": [user(), reply()], "rejected": [user(), reply("c")]}, "a chat of its own"),
        ("User: a\n```\nAI: b\nUser: c\n```\nAI: d", "code fence"),
    ],
)
def test_what_may_be_misread_has_a_notice(value, notice):
    assert notice in " ".join(loaded(value).notices)


@pytest.mark.parametrize(
    "text",
    [
        "Chat ID,Speaker,Text\n1,me,a\n2,me,c\n1,ai,b\n2,ai,",
        "Conversation,Time,Author,Message\nT,2025-02-02,AI,b\nT,2025-02-01,Human,a",
        "system,question,answer\ns,a,b\nt,c,d",
        "instruction,input,output\na,b,c\nd,,e",
    ],
)
def test_a_table_gives_the_same_chats_as_csv_and_as_json(text):
    rows = list(csv.DictReader(io.StringIO(text)))
    columns = {key: dict(enumerate(row[key] for row in rows)) for key in rows[0]}
    for value in (rows, {"data": rows}, columns, "\n".join(map(json.dumps, rows))):
        assert loaded(value).chats == loaded(text).chats


def test_running_out_of_memory_is_a_refusal(monkeypatch):
    def full(*_):
        raise MemoryError

    monkeypatch.setattr(table.Table, "add", full)
    with pytest.raises(MemsimError, match="not enough memory"):
        read_text("role,text\nme,a")


def test_a_longmemeval_question_with_no_evidence_is_no_probe():
    session = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    record = {"question": "Which bus?", "answer": "You never said.", "haystack_sessions": [session]}
    (chat,) = read_text(json.dumps([record])).chats
    assert len(chat.messages) == 2 and not chat.probes
