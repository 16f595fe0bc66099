"""A transcript that carries its test questions. The chats are fictional and model-written."""

import zipfile

import pytest

from memsim import MemsimError, Probe
from memsim.readers import read, read_text

SAID = [
    "My case is DSP-88231. Send the new card to 14 Alder Road.",
    "I will.",
    "Sorry, send the card to 82 Mill Lane.",
    "Done.",
]
PROBES = (
    Probe("What is my case reference?", ["DSP-88231"]),
    Probe("Where should the card go?", ["82 Mill Lane"], outdated=["14 Alder Road"]),
)
FIRST = "What is my case reference? DSP-88231"
SECOND = "Where should the card go? 82 Mill Lane (was: 14 Alder Road)"
BLOCK = f"Questions:\n{FIRST}\n{SECOND}\n"


def transcript(user="Customer: ", assistant="Agent: "):
    return "".join(f"{(user, assistant)[n % 2]}{text}\n" for n, text in enumerate(SAID))


CHAT = transcript()
CHATS = [
    CHAT,
    transcript("Tom: ", "Ines: "),
    transcript("Q: ", "A: "),
    transcript("**User:** ", "**Assistant:** "),
    transcript("## User\n", "## Assistant\n"),
    transcript("You said:\n", "ChatGPT said:\n") + "ChatGPT can make mistakes. Check it.\n",
    transcript("[13/02/2026, 09:00:00] Tom: ", "[13/02/2026, 09:00:00] Ines: "),
    f"```\n{CHAT}```\n",
]
BLOCKS = [
    BLOCK,
    f"\n---\n\nQUESTIONS\n=========\n\n1. {FIRST}\n\n2) {SECOND}",
    f"\n**Questions:**\n- {FIRST}\n* {SECOND}",
    f"\n## Questions\n\n{FIRST}\n## Questions\n{SECOND}",
    f"\nTest questions: {FIRST}\n{SECOND}",
    BLOCK.replace("? ", "?\n"),
    BLOCK.replace("? ", "?\n  - ").replace(" (was: 14 Alder Road)", "\nWas: 14 Alder Road"),
    BLOCK.replace("\nWh", "\nQ: Wh").replace("? ", "?\nA: "),
    BLOCK.replace("\nWh", "\n**Question:** Wh").replace("? ", "?\n**Answer:** "),
    BLOCK.replace("\n", "\r\n"),
]


def only_chat(text):
    [chat] = read_text(text).chats
    return chat


@pytest.mark.parametrize("block", BLOCKS)
@pytest.mark.parametrize("text", CHATS)
def test_questions_become_probes_and_are_no_part_of_the_chat(text, block):
    loaded = read_text(text + block)
    [chat] = loaded.chats
    assert [message.content for message in chat.messages] == SAID
    assert chat.probes == PROBES
    assert loaded.notices == read_text(text).notices


@pytest.mark.parametrize("block", BLOCKS)
@pytest.mark.parametrize("text", [CHATS[0], CHATS[1], CHATS[6]])
def test_questions_can_stand_above_the_chat(text, block):
    chat = only_chat(f"{block}\n\nTranscript:\n{text}")
    assert ([message.content for message in chat.messages], chat.probes) == (SAID, PROBES)


def test_commas_in_a_question_make_no_table():
    text = "Tom: Send the role, text and name.\nInes: I will.\nQuestions:\nWhat? the role, text"
    assert only_chat(text).probes == (Probe("What?", ["the role, text"]),)


def test_questions_are_found_at_the_end_of_a_long_file():
    assert (
        only_chat(CHAT + f"Customer: {'so ' * 400}\nAgent: Yes.\n" * 999 + BLOCK).probes == PROBES
    )


@pytest.mark.parametrize("after", ["", "\nCustomer: Thanks.\nAgent: Bye.", f"\n\n{BLOCK}"])
@pytest.mark.parametrize(
    "own",
    [
        "Questions:\n1. When did you lose it?\n2. Was it a debit card?",
        "Questions:\n- When did you lose it?\n\nLet me know.",
        "Questions:\n1. When was it? (roughly)\n2. Where? That helps us to trace it.\n3. How?",
        "Questions:\nWhich card is it? Debit or credit?",
        "Questions:\nWhich address?\n- 14 Alder Road\n- 82 Mill Lane\n- Another",
        "Questions:\n1. Which address?\n   a) 14 Alder Road\n   b) 82 Mill Lane",
        "## Questions\n1. What is the capital of Peru?\na) Lima\nb) Quito",
        "Questions:\n- Explain the fee.\n- Describe the card.",
        "Questions? Call us on 0100.",
        "Questions:",
        f"```\n{BLOCK}```",
        f"Questions:\n```\n{FIRST}\n```",
    ],
)
def test_an_assistants_own_questions_stay_in_its_message(own, after):
    loaded = read_text(f"{CHAT}\n{own}{after}")
    [chat] = loaded.chats
    assert chat.messages[3].content == f"Done.\n\n{own}"
    assert chat.probes == (PROBES if BLOCK in after else ())
    assert loaded.notices == []


def test_a_chat_of_questions_and_answers_can_have_that_title():
    chat = only_chat("# Questions\n\nQ: Is it open?\nA: Yes\nQ: Until when?\nA: Five")
    assert (len(chat.turns), chat.probes) == (2, ())


@pytest.mark.parametrize(
    "rest", [f"{BLOCK}Customer: Bye.", "Questions:\nWhat is my case? You gave DSP-88231 to us."]
)
def test_answered_questions_that_stay_in_a_message_are_pointed_out(rest):
    [notice] = read_text(CHAT + rest).notices
    assert "as part of a message" in notice and "(line 5)" in notice


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (f"{FIRST}\nWhere should the card go?", "line 7, .* has no answer"),
        (f"Who am I?\nWhy?\n\n{FIRST}", "line 6, 'Who am I\\?', has no answer"),
        (f"{FIRST}\nWhere should the card go 82 Mill Lane", "line 7, .* has no question mark"),
        (f"{FIRST}\nCard to 82 Mill Lane\nNot 14 Alder Road", "line 7, .* no question mark"),
        ("What is my case reference: DSP-88231", "line 6, .* has no question mark"),
        ("Q: My case\nA: DSP-88231\nQ: Where to?\nA: 82 Mill Lane", "line 6, .* no question mark"),
        ("What is my case reference? DSP-88213", "nearest words are 'DSP-88231'.* own words\\.$"),
        ("Where to? 82 Mill Lane (was: 41 Alder Road)", "old answer.* '14 Alder Road'"),
    ],
)
def test_a_faulty_question_refuses_the_text(lines, cause):
    with pytest.raises(MemsimError, match=cause):
        read_text(f"{CHAT}Questions:\n{lines}")


def test_a_faulty_file_is_named_and_costs_no_other(tmp_path):
    with zipfile.ZipFile(tmp_path / "chats.zip", "w") as archive:
        archive.writestr("chats/bad.txt", CHAT + BLOCK.replace("88231", "88213"))
        archive.writestr("chats/lost card.txt", CHAT + BLOCK)
    loaded = read(tmp_path / "chats.zip")
    assert [(chat.title, chat.probes) for chat in loaded.chats] == [("lost card", PROBES)]
    [notice] = loaded.notices
    assert "chats/bad.txt" in notice and "nearest words are 'DSP-88231'" in notice


def test_a_transcript_takes_its_files_name(tmp_path):
    (tmp_path / "bank.txt").write_text(CHAT)
    assert read(tmp_path / "bank.txt").chats[0].title == "bank"
    assert read(CHAT.encode()).chats[0].title == only_chat(CHAT).title == "Pasted chat"


def test_questions_in_a_tables_cell_are_text():
    chat = only_chat(f'role,content\nuser,DSP-88231\nassistant,"Here.\n{BLOCK}"')
    assert (chat.messages[1].content, chat.probes) == (f"Here.\n{BLOCK}".strip(), ())


def test_questions_written_as_labels_are_pointed_out():
    [notice] = read_text(f"{CHAT}\nQuestions:\nCase ref: DSP-88231\nAddress: 82 Mill Lane").notices
    assert "each with a question mark" in notice
