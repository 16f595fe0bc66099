"""The structure and the labels of the example conversations and of generated ones."""

import json
import re
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import example as case
from hypothesis import given, settings
from hypothesis import strategies as st

from memsim import simulate
from memsim.chat import examples
from memsim.chat.examples import ALL_EXAMPLES, EXAMPLES, contest_chats, example
from memsim.chat.generator import generate
from memsim.support.errors import MemsimError
from memsim.support.paths import bundled

KINDS = {"name", "number", "gist", "preference", "changed"}
FOLDERS = ("conversations", "agents", "contest")
FILES = [path for folder in FOLDERS for path in sorted((bundled("data") / folder).glob("*.json"))]
each_example = pytest.mark.parametrize("name", EXAMPLES)


def mentions(chat, answers):
    """The positions of the messages that hold one of the answers as whole words."""
    if not answers:
        return ()
    pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, answers))})(?!\w)", re.IGNORECASE)
    # A plain search first is several times quicker than the pattern alone.
    plain = re.compile("|".join(re.escape(answer.lower()) for answer in answers))
    texts = enumerate(m.content for m in chat.messages)
    return tuple(n for n, text in texts if plain.search(text.lower()) and pattern.search(text))


def check_structure(chat):
    assert [m.role for m in chat.messages] == ["system"] + ["user", "assistant"] * len(chat.turns)
    check_probes(chat)


def check_probes(chat):
    assert len({probe.question for probe in chat.probes}) == len(chat.probes)
    for probe in chat.probes:
        assert probe.evidence, probe
        assert set(probe.evidence) <= set(mentions(chat, probe.answers)), probe
        assert set(probe.outdated_evidence) <= set(mentions(chat, probe.outdated)), probe
        assert bool(probe.outdated_evidence) == (probe.kind == "changed"), probe
        assert all(place < probe.evidence[0] for place in probe.outdated_evidence), probe


def test_riya_comes_first():
    assert EXAMPLES == ("riya", "companion", "work")
    assert (*EXAMPLES, "agent") == ALL_EXAMPLES


def test_an_example_is_read_once_whatever_the_letter_case():
    assert example("RIYA") is example(" Riya ") is example("riya")


@pytest.mark.parametrize("name", ["ria", "", "../prices", "a\nb", None, ["riya"]])
def test_an_unknown_name_is_refused_with_the_choices(name):
    with pytest.raises(MemsimError, match="riya, companion, work, agent") as refusal:
        example(name)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("text", ["{", "[]", "{}"])
def test_a_damaged_file_is_refused_by_name(text, tmp_path, monkeypatch):
    path = tmp_path / "damaged.json"
    path.write_text(text, encoding="utf-8")
    monkeypatch.setitem(examples._FILES, "damaged", path)
    with pytest.raises(MemsimError, match=r"damaged\.json"):
        example("damaged")


@each_example
def test_an_example_is_well_formed(name):
    chat = example(name)
    check_structure(chat)
    assert 60 <= len(chat.turns) <= 200
    assert len({m.content for m in chat.messages}) == len(chat.messages)
    gaps = [later.time - earlier.time for earlier, later in pairwise(chat.messages)]
    assert min(gaps) > 0
    assert sum(gap > 86_400 for gap in gaps) >= 3


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_bundled_conversation_says_who_wrote_it(path):
    description = json.loads(path.read_text(encoding="utf-8"))["description"]
    assert "fictional and model-written" in description
    assert "model-labelled" in description


@each_example
def test_probes_cover_every_kind_and_the_whole_chat(name):
    chat = example(name)
    kinds = Counter(probe.kind for probe in chat.probes)
    assert len(chat.probes) >= 28
    assert min(kinds[kind] for kind in KINDS) >= 4
    turns = [chat.turn_of(probe.evidence[0]) for probe in chat.probes]
    assert {(turn - 1) * 5 // len(chat.turns) for turn in turns} == set(range(5))
    assert sum(turn > len(chat.turns) - 5 for turn in turns) >= 2


@each_example
def test_every_mention_of_a_name_or_number_is_evidence(name):
    chat = example(name)
    for probe in chat.probes:
        if probe.kind in {"name", "number", "changed", "wording"}:
            assert probe.evidence == mentions(chat, probe.answers), probe


def test_riya_has_the_probes_that_lessons_ask():
    chat = example("riya")
    probes = {probe.question: probe for probe in chat.probes}
    assert chat.probes[0].question == "What is my dog called?"
    assert probes["Where do I live?"].answers == ("Pune",)
    assert probes["Where do I live?"].outdated == ("Bengaluru",)
    (allergy,) = probes["What am I allergic to?"].evidence
    assert chat.turn_of(allergy) <= 8
    (sister,) = probes["What is my sister called?"].evidence
    assert "sisters" in chat.messages[sister].content
    assert "my sister" not in chat.messages[sister].content.lower()


@pytest.mark.slow
def test_one_question_to_the_agent_takes_forty_calls():
    chat = example("agent")
    calls = simulate(chat, tokenizer="words").calls.groupby("turn").size()
    assert len(calls) == 8
    assert calls.sum() >= 85
    assert calls[4] == 40
    assert "Quick one" in chat.turns[3].question


def test_every_tool_call_of_the_agent_is_answered_at_once():
    raw = json.loads((bundled("data") / "agents" / "agent.json").read_text(encoding="utf-8"))
    for before, after in pairwise(raw["messages"]):
        asked = [call["id"] for call in before.get("tool_calls", [])]
        assert asked == ([after["tool_call_id"]] if after["role"] == "tool" else [])
        assert before["time"] < after["time"]


def test_the_agents_probes_are_answered_by_the_user_the_tools_and_the_assistant():
    chat = example("agent")
    check_probes(chat)
    assert all(probe.evidence == mentions(chat, probe.answers) for probe in chat.probes)
    roles = [{chat.messages[place].role for place in probe.evidence} for probe in chat.probes]
    assert roles.count({"user"}) >= 6
    assert roles.count({"tool"}) >= 6
    assert sum("assistant" in found for found in roles) >= 6


def test_the_agent_is_given_each_instruction_once_and_obeys_it_at_the_end():
    chat = example("agent")
    for turn, probe in enumerate(chat.probes[:2], 1):
        assert probe.kind == "preference"
        assert mentions(chat, probe.answers) == (chat.turns[turn - 1].start,)
    assert any("applied 004_" in m.content for m in chat.turns[-2].messages)
    assert any("name;invoice;" in m.content for m in chat.turns[-1].messages)


@pytest.mark.parametrize("chat", contest_chats(), ids=lambda chat: chat.title)
def test_a_contest_chat_is_well_formed_and_fully_labelled(chat):
    check_structure(chat)
    assert 45 <= len(chat.turns) <= 55
    kinds = Counter(probe.kind for probe in chat.probes)
    assert min(kinds[kind] for kind in KINDS) >= 3
    assert all(probe.evidence == mentions(chat, probe.answers) for probe in chat.probes)
    turns = [chat.turn_of(probe.evidence[0]) for probe in chat.probes]
    assert {(turn - 1) * 5 // len(chat.turns) for turn in turns} == set(range(5))


def test_the_contest_chats_are_not_examples():
    assert [chat.title for chat in contest_chats()] == ["Beekeeper", "Musical", "Thesis"]
    for chat in contest_chats():
        with pytest.raises(MemsimError, match="no example"):
            example(chat.title)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 150), st.integers(0, 10**6), st.none() | st.integers(1, 40))
@case(0, 0, None)
@case(1, 0, None)
@case(5, 0, 1)
@case(2000, 0, None)
def test_generated_evidence_is_exactly_where_the_answers_are(turns, seed, repeat_every):
    chat = generate(turns, seed, repeat_every=repeat_every)
    check_structure(chat)
    assert len(chat.turns) == turns
    assert bool(chat.probes) == bool(turns)
    for probe in chat.probes:
        assert probe.evidence == mentions(chat, probe.answers)
        assert probe.outdated_evidence == mentions(chat, probe.outdated)


def test_a_seed_decides_the_chat():
    assert generate(50, 3) == generate(50, 3)
    assert generate(50, 3).messages != generate(50, 4).messages


def test_a_long_generated_chat_is_varied():
    chat = generate(300)
    assert {probe.kind for probe in chat.probes} == KINDS
    assert len({turn.question for turn in chat.turns}) > 290


@pytest.mark.parametrize("every", [1, 7, 25])
def test_repetition_adds_mentions_and_changes_nothing_else(every):
    once, repeated = generate(120, 5), generate(120, 5, repeat_every=every)
    added = set()
    for plain, probe in zip(once.probes, repeated.probes, strict=True):
        assert (probe.question, probe.answers) == (plain.question, plain.answers)
        again = range(plain.evidence[0], len(once.messages), 2 * every)
        assert set(probe.evidence) == {*plain.evidence, *again}
        added |= set(probe.evidence) - set(plain.evidence)
        added |= set(probe.outdated_evidence) - set(plain.outdated_evidence)
    for place, (plain, message) in enumerate(zip(once.messages, repeated.messages, strict=True)):
        assert (message != plain) == (place in added)
        assert all(sentence in message.content for sentence in plain.content.split(". "))


@pytest.mark.parametrize(
    ("name", "value"), [("turns", -1), ("turns", 2.5), ("seed", None), ("repeat_every", 0)]
)
def test_bad_generator_settings_are_refused_by_name(name, value):
    with pytest.raises(MemsimError, match=name):
        generate(**{"turns": 10, name: value})
