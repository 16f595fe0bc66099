"""Small made-up files that tempt a reader to guess, each with its right result."""

from pathlib import Path

import pytest
from test_readers_shapes import loaded, reply, roles, texts, user

import memsim
from memsim import MemsimError
from memsim.readers import read

CASES = Path(__file__).parent / "fixtures" / "cases"
# The roles, and one message by its position.
RIGHT = {
    "support_agent_customer.csv": ("AUAU", 1, "The brake on order 48213 squeals."),
    "support_user_agent.csv": ("UAUA", 1, "The family plan has it."),
    "support_agent_first.txt": ("AUAUA", 1, "I live in Derby and my kettle has not come."),
    "whatsapp_ios_photo.txt": ("UAUAUA", 2, "image omitted"),
    "whatsapp_bursts.txt": ("UUUAUUA", 3, "Try the Chevin."),
    "whatsapp_number_sender.txt": ("UAUA", 2, "Is there parking?"),
    "whatsapp_dotted_date.txt": ("UAUA", 0, "My tyre is flat."),
    "gemini_page.txt": ("UAUA", 0, "Why is my loaf flat?"),
    "gemini_page_quiz.txt": ("UAUA", 0, "Make me one flash card on rivers."),
    "openwebui_reasoning.json": ("UAUA", 1, "Twenty-five."),
    "claude_2026_blocks.json": ("UA", 1, "Let me check.\n\nSow them in March."),
    "alpaca_history.json": ("UAUAUA", 0, "When is the first ferry?"),
    "greeting_reversed.csv": ("AUAUAU", 3, "I have moved to Graz."),
    "metadata_rows.csv": ("UAUA", 0, "I live in Graz."),
    "cp1250.csv": ("UA", 0, "Mieszkam w Łodzi, mam psa. Zażółć gęślą jaźń."),
    "gbk.csv": ("UA", 0, "我住在北京，我对花生过敏。"),
    "edited_first.jsonl": ("UAUA", 0, "My plot is 12."),
}


@pytest.mark.parametrize("name", RIGHT)
def test_right_results(name):
    order, place, text = RIGHT[name]
    chats = read(CASES / name).chats
    assert (roles(chats), texts(chats)[place]) == (order, text)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("transcript_in_cell.csv", "transcript in a cell"), ("third_speaker.txt", "who 'Bob' is")],
)
def test_refusals(name, cause):
    with pytest.raises(MemsimError, match=cause):
        read(CASES / name)


def test_an_edited_first_message_was_still_billed():
    [chat] = read(CASES / "edited_first.jsonl").chats
    assert (len(chat.log.calls), len(chat.log.ledger)) == (2, 3)


def test_what_claude_injected_is_named_as_left_out():
    result = read(CASES / "claude_2026_blocks.json")
    assert texts(result.chats)[0] == "When do I sow leeks?"
    assert result.notices == [
        "Left out of the chats: memories and other text that the product injected (1)."
    ]


def test_claudes_unknown_blocks_add_nothing_to_a_message():
    blocks = [{"type": "flag"}, {"type": "text", "text": "a"}]
    result = loaded({"chat_messages": [{"sender": "human", "content": blocks}]})
    assert (texts(result.chats), "'flag'" in result.notices[0]) == (["a"], True)


@pytest.mark.parametrize(
    ("name", "date"), [("dates_uk.csv", "01/03/2026"), ("dates_us.csv", "03/01/2026")]
)
def test_ambiguous_dates_simulate_and_are_not_billed(name, date):
    [chat], [plain] = read(CASES / name).chats, read(CASES / "dates_iso.csv").chats
    assert (texts([chat]), plain.unclear_times) == (texts([plain]), "")
    run = memsim.simulate(chat, "full", tokenizer="words")
    with pytest.raises(MemsimError, match=f"{date}.*2026-03-31"):
        memsim.bill(run, "gpt-5.2")


@pytest.mark.parametrize(
    ("first", "second", "pause"),
    [
        ("12/03/2026 23:00", "13/03/2026 01:00", 7200),
        ("3/12/26 11:00 PM", "3/13/26 1:00 AM", 7200),
        ("03.12.2026 23:00", "03.13.2026 01:00", 7200),
        ("23:00 12/03/2026", "01:00 13/03/2026", 7200),
        ("Thu 12/03/2026 23:00", "Fri 13/03/2026 01:00", 7200),
        ("03/03/2026 09:00", "03/03/2026 11:00", 7200),
        ("01/03/2026 09:00", "02/03/2026 09:00", None),
        ("09:00", "11:00", None),
        ("1 March 09:00", "1 March 11:00", None),
    ],
)
def test_times_are_read_for_certain_or_called_unclear(first, second, pause):
    table = f"time,role,text\n{first},me,a\n{second},ai,b"
    for value in table, {"messages": [user(time=first), reply(time=second)]}:
        [chat] = loaded(value).chats
        if pause:
            assert (chat.messages[1].time - chat.messages[0].time, chat.unclear_times) == (
                pause,
                "",
            )
        else:
            assert first in chat.unclear_times


@pytest.mark.parametrize(
    "wrapped",
    [
        "<think>\nHm.\n</think>\n\nb",
        " <Thinking>Hm.</Thinking><think>Yes.</think>b",
        "<reasoning>Hm.</reasoning>\nb",
        "<seed:think>Hm.</seed:think>b",
        "Hm.\n</think>\n\nb",
        "[THINK]Hm.[/THINK]b",
        "◁think▷Hm.◁/think▷b",
        ":::thinking\nHm.\n:::\nb",
        "<|begin_of_thought|>Hm.<|end_of_thought|>\nb",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>b",
        "<details>\n<summary>Thought for 2 seconds</summary>\nHm.\n</details>\nb",
    ],
)
def test_reasoning_is_not_the_reply(wrapped):
    table = f'role,text\nme,a\nai,"{wrapped}"'
    for value in [user(), reply(wrapped)], table, f"User: a\nAI: {wrapped}":
        result = loaded(value)
        assert texts(result.chats) == ["a", "b"]
        assert result.notices == ["Left out of the chats: reasoning steps (1)."]


@pytest.mark.parametrize(
    "text",
    [
        "It writes <think>Hm.</think> first.",
        "Split the text at `</think>`.",
        "```\nHm.\n</think>\n```",
        "<details><summary>Answer</summary>Six.</details>",
    ],
)
def test_talk_about_reasoning_stays(text):
    question = "<think>Hm.</think> What is this?"
    assert texts(loaded([user(question), reply(text)]).chats) == [question, text]


@pytest.mark.parametrize(
    "page",
    [
        "You said\na\nGemini said\nShow thinking\nb\nGemini can make mistakes, so double-check it",
        "You said\na\nCopilot said\nb",
        "You said:\na\nRecipe Helper said:\nb",
    ],
)
def test_other_pages(page):
    chats = loaded(page).chats
    assert (roles(chats), texts(chats)) == ("UA", ["a", "b"])


def test_a_transcript_may_quote_a_page():
    assert texts(loaded("User: a\nAI: b\nYou said\nc").chats) == ["a", "b\nYou said\nc"]
