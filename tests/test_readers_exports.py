"""ChatGPT's and Claude's exports."""

import csv
import json

import pytest

from memsim import MemsimError
from memsim.readers import read, read_text
from memsim.support.paths import bundled


def said(chat):
    return [(message.role, message.content) for message in chat.messages]


def texts(chat):
    return [message.content for message in chat.messages]


def node(role, *parts, kind="text", **more):
    return {"author": {"role": role}, "content": {"content_type": kind, "parts": parts}, **more}


def chain(*messages, **more):
    mapping = {"0": {"parent": None, "message": None}}
    for number, message in enumerate(messages, 1):
        mapping[str(number)] = {"parent": str(number - 1), "message": message}
    return {"title": "Kites", "mapping": mapping, "current_node": str(len(messages)), **more}


def loaded(*records):
    return read_text(json.dumps(records))


def test_parts_may_be_missing_null_or_not_text():
    context = {"author": {"role": "user"}, "content": {"content_type": "user_editable_context"}}
    no_parts = {"author": {"role": "user"}, "content": {"content_type": "text", "parts": None}}
    image = {"content_type": "image_asset_pointer"}
    mixed = node("user", None, image, "Which bird?", kind="multimodal_text")
    nothing = {"author": {"role": "user"}, "content": None}
    [chat] = loaded(chain(context, no_parts, mixed, nothing)).chats
    assert said(chat) == [("user", "[image]\nWhich bird?")]


def test_a_bare_export_loads_and_a_record_without_a_mapping_is_reported():
    bare = chain(node("user", "Morning"), node("assistant", "Good morning"), title=None)
    del bare["current_node"]
    result = loaded(bare, {"title": "Shell"})
    assert [(c.title, texts(c)) for c in result.chats] == [
        ("Untitled", ["Morning", "Good morning"])
    ]
    assert any("Skipped 1 record" in line and "record 2" in line for line in result.notices)


def test_a_hidden_node_does_not_cut_the_chat():
    hide = {"is_visually_hidden_from_conversation": True}
    hidden = [node("system", "x", metadata=hide), node("user", "y", metadata=hide)]
    record = chain(node("user", "1"), node("assistant", "2"), *hidden, node("user", "3", weight=0))
    assert texts(loaded(record).chats[0]) == ["1", "2", "3"]


def test_links_give_the_branch_and_the_order_whatever_the_times():
    record = chain(node("user", "ask", create_time=50), node("assistant", "kept", create_time=40))
    record["mapping"]["x"] = {"parent": "1", "message": node("assistant", "new", create_time=60)}
    [chat] = loaded(record).chats
    assert [(m.content, m.time) for m in chat.messages] == [("ask", 50), ("kept", 40)]
    result = loaded({**record, "current_node": "gone"})
    assert texts(result.chats[0]) == ["ask", "new"]
    assert "newest branch" in result.notices[0]


@pytest.mark.parametrize("parent", ["2", "gone"])
def test_a_loop_or_a_dead_link_is_reported(parent):
    record = chain(node("user", "a"), node("assistant", "b"))
    record["mapping"]["1"]["parent"] = parent
    result = loaded(record)
    assert texts(result.chats[0]) == ["a", "b"]
    assert "broken link" in result.notices[0]


def test_notes_and_instructions_are_not_speech():
    context = {
        "content_type": "user_editable_context",
        "user_profile": "A preface.\n```I keep bees.```",
        "user_instructions": "Another preface: ```Be brief.```",
    }
    result = loaded(
        chain(
            {"author": {"role": "user"}, "content": context},
            node("user", "I have two hives."),
            node("assistant", "Has two hives.", recipient="bio"),
            {**node("tool", "Done."), "author": {"role": "tool", "name": "bio"}},
            node("assistant", "hmm", kind="thoughts"),
            node("assistant", "find(bees)", recipient="web"),
            node("assistant", "?", kind="hologram"),
            node("assistant", "Noted."),
        )
    )
    assert said(result.chats[0]) == [
        ("system", "I keep bees.\n\nBe brief."),
        ("user", "I have two hives."),
        ("assistant", "Noted."),
    ]
    assert result.chats[0].saved_memories == ("Has two hives.",)
    assert result.notices == [
        "Left out of the chats: reasoning steps (1), tool calls and results (1).",
        "Skipped content of unknown kinds: 'hologram' (1).",
    ]


def test_voice_is_read_and_citation_marks_are_removed():
    voice = [
        {"content_type": "audio_transcription", "text": "Where?"},
        {"content_type": "audio_asset_pointer"},
    ]
    answer = (
        'In \ue200entity\ue202["city","Ghent",0]\ue201【3†a】.\ue200cite\ue202t0\ue201\ue204【注】'
    )
    record = chain(node("user", *voice, kind="multimodal_text"), node("assistant", answer))
    assert texts(loaded(record).chats[0]) == ["Where?", "In Ghent.【注】"]


def test_notices_stay_few_however_many_chats():
    records = [chain(node("user", "hi"), current_node=None), {"title": "x"}, chain()] * 400
    result = loaded(*records)
    assert len(result.chats) == 400
    assert len(result.notices) == 3
    assert all("400" in line and len(line) < 300 for line in result.notices)


def line(uuid, sender, text, parent=None, second=0, **more):
    time = f"2025-01-01T00:00:{second:02}Z"
    links = {"parent_message_uuid": parent} if parent else {}
    return {"uuid": uuid, "sender": sender, "text": text, "created_at": time, **links, **more}


def test_claude_uses_blocks_or_flat_text_but_never_both():
    blocks = [
        {"type": "thinking", "thinking": "hmm"},
        {"type": "text", "text": " One."},
        {"type": "tool_use", "name": "search", "input": {}},
        {"type": "text", "text": "Two."},
    ]
    flat = "Look.\n```\nThis is not supported on your current device.\n```\nDone."
    messages = [
        line("a", "human", "", attachments=[{"extracted_content": "A long paste"}]),
        line("b", "assistant", "hmm One. Two.", content=blocks),
        line("c", "human", "", files=[{"file_name": "moth.JPG"}]),
        line("d", "assistant", flat, content=[]),
    ]
    [chat] = loaded({"name": "", "chat_messages": messages}).chats
    assert texts(chat) == ["A long paste", "One.\n\nTwo.", "[image]", "Look.\nDone."]
    assert (chat.title, chat.messages[0].time) == ("Untitled", 1735689600)


def test_claude_follows_the_named_leaf_or_says_that_it_guessed():
    messages = [
        line("a", "human", "ask", "00000000-0000-4000-8000-000000000000"),
        line("c", "assistant", "retry", "a", 9),
        line("b", "assistant", "first", "a", 1),
    ]
    guessed = loaded({"chat_messages": messages})
    assert texts(guessed.chats[0]) == ["ask", "retry"]
    assert "Guessed" in guessed.notices[0]
    named = loaded({"chat_messages": messages, "current_leaf_message_uuid": "b"})
    assert texts(named.chats[0]) == ["ask", "first"]
    assert not any("Guessed" in notice for notice in named.notices)


def test_blank_claude_chats_are_counted():
    blank = {"chat_messages": [line("a", "human", "")]}
    result = loaded(blank, {"chat_messages": None}, {"chat_messages": [line("a", "human", "Hi")]})
    assert len(result.chats) == 1
    assert result.notices == ["Skipped 2 chats with no text (record 1; record 2)."]


def test_a_list_of_links_says_which_zip_to_download():
    links = {"files": [{"name": "conversations-000.zip", "url": "https://example.invalid/1"}]}
    with pytest.raises(MemsimError, match="download the zip whose name begins"):
        read_text(json.dumps(links))


def test_the_bundled_export():
    result = read(bundled("data") / "sample_export.json")
    assert result.notices == []
    assert [len(chat.turns) for chat in result.chats] == [24, 7, 3, 9, 13, 4]
    assert sum(len(chat.saved_memories) for chat in result.chats) == 1
    assert all(message.time for chat in result.chats for message in chat.messages)


def test_public_samples_match_their_index(shared):
    with (shared / "samples" / "INDEX.tsv").open(encoding="utf-8") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    assert rows
    for row in rows:
        chats = read(shared / "samples" / row["file"]).chats
        roles = [m.role for chat in chats for m in chat.messages if m.content]
        wanted = ("conversations_with_visible_text", "visible_user", "visible_assistant")
        found = [len(chats), roles.count("user"), roles.count("assistant")]
        assert found == [int(row[column]) for column in wanted], row["file"]


def test_an_exports_file_about_the_user_points_to_the_zip(tmp_path):
    (file := tmp_path / "user.json").write_text('{"id": "user-1", "email": "a@example.test"}')
    with pytest.raises(MemsimError, match="open the export's zip"):
        read(file)
