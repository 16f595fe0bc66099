"""Pasted text and CSV."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memsim import MemsimError
from memsim.readers import read, read_text

PAIR = [("user", "Café?"), ("assistant", "Oui.")]


def said(text):
    [chat] = read_text(text).chats
    return [(message.role, message.content) for message in chat.messages]


@pytest.mark.parametrize(
    "text",
    [
        "User: Café?\nAssistant: Oui.",
        "me: Café?\r\n\r\nai: Oui.\r\n",
        "HUMAN:Café?\rCLAUDE:\xa0Oui.",
        "User: Café?\nassistant: Oui.",
        "**You:** Café?\n**ChatGPT**: Oui.",
        "## User\n\nCafé?\n\n### **Assistant:**\nOui.",
        "    User: Café?\n    Assistant: Oui.",
        "\x1b[1mUser:\x1b[0m Café?\nAI：Oui.",
        "```\nUser: Café?\nAssistant: Oui.\n```",
        "You said:\nCafé?\nChatGPT said:\nChatGPT\nOui.\n\nSources\nNo file chosen",
        "role,content\nuser,Café?\nassistant,Oui.",
        "My chat\n\nSPEAKER ; Text\n;\nHuman;Café?\n\nＡＩ.;Oui.;;\n",
        "sep=;\nMessage;Author\nCafé?;You\nMessage;Author\nOui.;ChatGPT",
        "User: Noor\nrole\tcontent\nuser\tCafé?\nassistant\tOui.",
        '```csv\nPrompt, Response\n"Café?", "Oui."\n```',
    ],
)
def test_ways_of_writing_one_exchange(text):
    assert said(text) == PAIR


@pytest.mark.parametrize(
    "body",
    [
        "One.\n\nNote: two.\n  User: indented",
        "```yaml\nUser: root\n```",
        "````\n```\nUser: root\n```\n````",
        "Use this:\nhost: db\nuser: root",
        "role,content\nuser,hello",
        "```python\nnever closed",
    ],
)
def test_what_is_not_a_label(body):
    messages = said(f"User: Go\nAssistant: {body}\nUser: Thanks")
    assert messages == [("user", "Go"), ("assistant", body), ("user", "Thanks")]


def test_a_message_is_not_taken_for_a_header():
    assert said("User: Define, question, answer") == [("user", "Define, question, answer")]


def test_a_copied_page():
    page = (
        "Skip to content\nYou said:\nYou said:\nUser: is a label?\nChatGPT said:\n"
        "Thought for 4s\nSources vary.\nCopy code\nx = 1\n"
        "ChatGPT can make mistakes. Take care.\nA canvas"
    )
    assert said(page) == [
        ("user", ""),
        ("user", "User: is a label?"),
        ("assistant", "Sources vary.\nx = 1"),
    ]
    before, empty, after = read_text(page).notices
    assert ("Skip to content" in before, "line 2" in empty, "A canvas" in after) == (True,) * 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Just some words.", "like 'User: Hi'"),
        (" \n", "empty"),
        ("fruit,price\nfig,2", "columns are 'fruit', 'price'"),
        ("role,content\n", "no rows"),
        ("speaker,text\nNoor,Hi", "cannot tell who 'Noor' is"),
        ("<!DOCTYPE html><p>", "web page"),
        ("[{'role': 'user'}]", "double quotes"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(MemsimError, match=cause):
        read_text(text)


CELLS = st.text('ab7,;"\n\t é中\u2028', min_size=1).filter(lambda text: text == text.strip())


@given(st.lists(CELLS, min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_cell_survives(cells, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([("text", "role"), *((c, "me") for c in cells)])
    assert said(out.getvalue()) == [("user", cell) for cell in cells]


def test_cells_stay_text_however_long():
    cells = ["NA", "007", "x" * 200_000]
    assert said("role,text\n" + "".join(f"me,{c}\n" for c in cells)) == [("user", c) for c in cells]


@pytest.mark.parametrize("rows", ["DCBA", "CDAB", "ABCD"])
@pytest.mark.parametrize(
    "times",
    [
        ("2025-02-01T09:00:00", "2025-02-01T09:05:00"),
        ("01/02/2025 09:00", "01/02/2025 09:05"),
        ("45689.375", "45689.4"),
    ],
)
def test_rows_come_out_oldest_first(rows, times):
    lines = {x: f"T,{times[x in 'CD']},{'Human' if x in 'AC' else 'AI'},{x}\n" for x in "ABCD"}
    text = "Conversation,Time,Author,Message\n" + "".join(lines[x] for x in rows)
    assert [content for _, content in said(text)] == list("ABCD")


def test_one_tied_exchange_is_reversed_but_an_untimed_greeting_is_not():
    assert said("time,author,message\n2025-02-01,AI,Oui.\n2025-02-01,Human,Café?") == PAIR
    assert said("author,message\nAI,Oui.\nHuman,Café?") == PAIR[::-1]


@pytest.mark.parametrize(
    ("first", "second", "time"),
    [
        ("01/02/2025", "13/02/2025", 1738368000),
        ("02/01/2025", "02/13/2025", 1738368000),
        ("01.02.2025", "02.02.2025", 1738368000),
        ("45689", "45690", 1738368000),
        ("01/02/2025", "03/02/2025", None),
    ],
)
def test_the_column_settles_the_order_of_day_and_month(first, second, time):
    result = read_text(f"date,role,text\n{first},me,a\n{second},ai,b")
    assert result.chats[0].messages[0].time == time
    assert ("'01/02/2025'" in "".join(result.notices)) == (time is None)


def test_rows_are_grouped_by_chat():
    chats = read_text("chat_id,title,role,text\n1,A,me,a\n2,A,me,b\n1,A,ai,c\n,,me,d").chats
    assert [(c.title, [m.content for m in c.messages]) for c in chats] == [
        ("A", ["a", "c", "d"]),
        ("A", ["b"]),
    ]


def test_a_bad_row_costs_no_other_row():
    text = 'role,text\nme,"open\nai,"two\nlines"\nme,\nme,one, two\nai,end'
    assert [content for _, content in said(text)] == ["open", "two\nlines", "one, two", "end"]
    places = [notice[notice.index("(") :] for notice in read_text(text).notices]
    assert places == ["(line 2).", "(line 5).", "(line 6)."]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize(
    "form",
    ["User: {}\r\nAI: Oui.", "role;text\r\nme;{}\r\n", '[{{"role": "user",\r\n"content": "{}"}}]'],
)
def test_encodings(encoding, form):
    result = read(form.format("Zoë’s €5 café").encode(encoding))
    assert result.chats[0].messages[0].content == "Zoë’s €5 café"
    assert bool(result.notices) == (encoding == "cp1252")


@pytest.mark.parametrize("label", ["Bot", "Chatbot", "GPT", "GPT-4o", "Gemini 2.5", "Grok", "Bing"])
def test_common_assistant_labels(label):
    assert said(f"Me: Café?\n{label}: Oui.") == PAIR


def test_a_paste_with_no_reply_gives_a_notice():
    [notice] = read_text("Me: hi\nHal - yo").notices
    assert "no reply" in notice and not read_text("Me: hi\nBot: yo").notices


@pytest.mark.parametrize(
    "user, other",
    [("Student", "Tutor"), ("Usuario", "Asistente"), ("用户", "助手"), ("Ana María", "Dr Li")],
)
@pytest.mark.parametrize("form", ["{}: {}\n", "**{}:** {}\n\n", "[10:42] {}: {}\n", "{}:\n{}\n\n"])
@pytest.mark.parametrize("count", [2, 3, 8])
def test_any_two_labels_that_take_turns_are_a_chat(user, other, form, count):
    said = [f"Line {n}." + "\nNote: mind this." * (n == 5) for n in range(count)]
    loaded = read_text("".join(form.format((user, other)[n % 2], s) for n, s in enumerate(said)))
    roles = ["user", "assistant"] * 4
    assert [(m.role, m.content) for m in loaded.chats[0].messages] == list(
        zip(roles, said, strict=False)
    )
    assert f"Took '{user}' as the user and '{other}' as the assistant" in loaded.notices[0]


@pytest.mark.parametrize(
    "text",
    [
        "Read me first.\nNote: it is hot.\nWarning: it is sharp.",
        "Name: Ana\nAge: 4\nTown: Graz",
        "Note: one\nNote: two\nNote: three\nTip: four",
    ],
)
def test_labels_that_do_not_take_turns_are_no_chat(text):
    with pytest.raises(MemsimError):
        read_text(text)
