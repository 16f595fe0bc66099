"""memsim/simple.py, against the engine."""

import ast
import re
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

import nbformat
import pytest
from chats import agent, boxes, chats, said, sent, words
from hypothesis import assume, given
from hypothesis import strategies as st

import memsim
from memsim import Stateful, simple
from memsim.chat.examples import ALL_EXAMPLES
from memsim.models.stand_in import extract, summarise
from memsim.support.paths import bundled

SOURCE = Path(simple.__file__).read_text(encoding="utf-8")
pytestmark = pytest.mark.filterwarnings("error")  # none of them returns more than fits


def size(messages):
    return sum(len(message["content"].split()) for message in messages)


def test_it_is_short_and_runs_with_nothing_but_python(tmp_path):
    assert len(SOURCE.splitlines()) <= 170
    (tmp_path / "copied.py").write_text(SOURCE, encoding="utf-8")
    assert subprocess.run([sys.executable, "-I", "-S", tmp_path / "copied.py"]).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ALL_EXAMPLES)
def test_full_and_window_send_what_the_engine_sends_on_the_examples(name):
    chat = memsim.example(name)
    assert sent(memsim.simulate(chat, simple.full)) == sent(memsim.simulate(chat, "full"))
    for budget in (400, 1200, 3000):
        ours, engine = (memsim.simulate(chat, one, budget) for one in (simple.window, "window"))
        assert sent(ours) == sent(engine) and ours.turns.equals(engine.turns)


@given(chats())
def test_full_sends_what_the_engine_sends_on_random_chats(chat):
    assert sent(memsim.simulate(chat, simple.full)) == sent(memsim.simulate(chat, "full"))


@pytest.mark.slow
@given(st.one_of(chats(tools=False), chats()), st.integers(120, 500), st.integers(0, 20))
def test_window_sends_what_the_engine_sends_on_random_chats(chat, budget, reserve):
    ours, engine = (memsim.simulate(chat, m, budget, reserve) for m in (simple.window, "window"))
    compared = 0
    for row, one, other in zip(ours.calls.itertuples(), sent(ours), sent(engine), strict=True):
        before = chat.messages[: chat.turns[row.turn - 1].start]
        if not (before and before[-1].role == "tool"):  # the one difference: see the next test
            compared += 1
            assert one == other
    assume(compared)


def test_a_turn_that_never_got_its_reply_looks_unfinished_and_is_dropped_round_by_round():
    chat = memsim.Conversation([m for m in agent(3, 0).messages if m.content != "Done."])
    ours, engine = (words(chat, one, 55).request(2).messages for one in (simple.window, "window"))
    assert [m["role"] for m in engine] == ["system", "user"]
    assert [m["role"] for m in ours] == ["system", *["assistant", "tool"] * 2, "user"]


@pytest.mark.slow
@pytest.mark.parametrize("in_steps", [False, True])
def test_clear_sends_what_the_engine_sends_and_with_state_it_clears_in_steps(in_steps):
    chat, ceiling = memsim.example("agent"), 14_000
    ours = memsim.simulate(chat, Stateful(simple.clear) if in_steps else simple.clear, ceiling)
    engine = memsim.simulate(chat, memsim.ClearTools(trigger=ceiling, in_steps=in_steps))
    assert sent(ours) == sent(engine) and ours.turns.equals(engine.turns)


@pytest.mark.parametrize("name", memsim.EXAMPLES)
def test_facts_sends_what_the_engine_sends_while_all_the_facts_fit(name):
    chat, facts = memsim.example(name), partial(simple.facts, extract=extract)
    ours, engines = (sent(memsim.simulate(chat, memory, 1200)) for memory in (facts, "facts"))
    same = 51 if name == "companion" else len(ours)  # turn 51 corrects a doubtful fact
    assert ours[:same] == engines[:same]


def test_facts_that_do_not_fit_lose_the_oldest_and_a_correction_counts_as_new():
    facts = partial(simple.facts, extract=lambda text: dict([text.split("=")]))
    run = words(said("a=one", "b=two", "c=three", "a=four"), facts, 7)
    assert run.ask("?").messages[0]["content"] == "Facts about the user:\nthree\nfour\n"


@pytest.mark.slow
def test_search_recalls_about_as_much_as_the_engine():
    table = memsim.compare(memsim.EXAMPLES, {"ours": simple.search, "engine": "search"}, 500)
    recall = table.groupby("memory")["recall"].mean()
    assert abs(recall["ours"] - recall["engine"]) < 0.05


def test_search_prefers_rare_words_and_keeps_the_order_of_the_chat():
    chat = said("Her sisters like tea", "More tea please", "Tea again today", "Rain")
    found = words(chat, simple.search, 12).ask("Which tea for my sister?").messages[:-1]
    assert [m["content"] for m in found] == ["Her sisters like tea", "Tea again today"]


@given(chats(), st.integers(150, 500))
def test_every_memory_keeps_within_its_room_and_never_parts_a_round(chat, budget):
    history = [message.to_dict() for message in chat.messages[chat.system_length :]]
    room, brief = budget // 4, lambda messages, limit: "word " * limit
    for kept in (
        simple.window(history, room, size),
        simple.summary(history, room, size, brief),
        simple.facts(history, room, size, extract),
        simple.search(history, room, "Where is my cat?", size),
    ):
        calls = [call["id"] for message in kept for call in message.get("tool_calls", [])]
        assert calls == [m["tool_call_id"] for m in kept if m["role"] == "tool"]
        assert size(kept) <= room


def test_a_summary_reads_each_message_once_and_leaves_no_gap():
    read = []

    def listed(messages, limit):
        read.append(messages)
        return f"Number {len(read)}"

    chat = boxes(40)
    run = words(chat, Stateful(partial(simple.summary, summarise=listed)), 70)
    assert [old[0]["content"][-8:] for old in read[1:3]] == ["Number 1", "Number 2"]
    originals = [m for old in read for m in old if m["role"] != "system"]
    assert originals + run.request(40).messages[2:] == [m.to_dict() for m in chat.messages[1:-1]]


@pytest.mark.parametrize("name", ["full", "window", "summary", "facts", "search"])
def test_the_chat_loop_makes_the_requests_that_the_simulator_makes(name):
    riya = memsim.example("riya")
    chat = memsim.Conversation(riya.messages[: riya.length_after(30)])
    helpers = {"summary": {"summarise": summarise}, "facts": {"extract": extract}}
    memory, requests = partial(getattr(simple, name), **helpers.get(name, {})), []

    def model(messages):
        requests.append(messages)
        return chat.turns[len(requests) - 1].messages[1].content

    questions, budget = [turn.question for turn in chat.turns], 9000 if name == "full" else 300
    stateful, system = name == "summary", chat.messages[0].content
    replies = list(simple.chat(questions, model, memory, size, budget, system, stateful))
    assert replies == [turn.messages[1].content for turn in chat.turns]
    assert requests == sent(words(chat, Stateful(memory) if stateful else memory, budget))


@cache
def definitions(source):
    """The text of each function that some code defines."""
    functions = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    return {node.name: ast.get_source_segment(source, node) for node in functions}


@pytest.mark.parametrize(
    ("lesson", "name"),
    [
        ("01_request", "full"),
        ("03_window", "window"),
        ("04_summary", "summary"),
        ("05_facts", "facts"),
        ("06_search", "search"),
        ("12_agents", "clear"),
    ],
)
def test_a_lesson_shows_the_very_function_and_then_runs_it(lesson, name):
    cells = nbformat.read(bundled("notebooks") / f"{lesson}.ipynb", as_version=4).cells
    start = next(n for n, cell in enumerate(cells) if re.search("^## Build it", cell.source, re.M))
    defines, runs, *_ = (cell for cell in cells[start:] if cell.cell_type == "code")
    assert definitions(defines.source) == {name: definitions(SOURCE)[name]}
    assert "mechanism" in defines.metadata["tags"] and "jupyter" not in defines.metadata
    used = {node.id for node in ast.walk(ast.parse(runs.source)) if isinstance(node, ast.Name)}
    assert name in used and runs.outputs


@pytest.mark.parametrize(
    ("later", "stays"),
    [
        ("I moved to Vodafone last month.", True),
        ("Hypothetically, I live in Oslo.", True),
        ("I don't live in Paris.", True),
        ("I live in York now.", False),
    ],
)
def test_the_stand_ins_facts_replace_a_home_only_when_sure(later, stays):
    history = [{"role": "user", "content": text} for text in ("I live in Leeds.", later)]
    (note,) = simple.facts(history, 99, len, extract)
    assert ("Leeds" in note["content"]) == stays and "Lives in Oslo" not in note["content"]
