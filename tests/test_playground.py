"""The playground, driven from Python. test_playground_browser.py has what needs a browser."""

import re
from itertools import product
from random import Random

import pytest

import memsim
from memsim.analysis.losses import look_into
from memsim.charts.cost import parts_chart
from memsim.memory.names import MEMORIES
from memsim.widgets.markup import text
from memsim.widgets.playground import OWN, Playground
from memsim.widgets.playground_layout import WORDS
from memsim.widgets.playground_parts import COST, PRESETS

SHOWS = {  # on the screen, and in what the Python prints
    "Eviction": ["Pushed out at turn", "window evicted"],
    "Summary": ["Dropped when the summary", "summary dropped"],
    "Facts": ["never noted as a fact", "never extracted"],
    "Search: a paraphrase": ["shares no keyword"] * 2,
    "Quadratic cost": ["times what the user typed", "naive"],
    "Overflow": ["✗ Refused", "is refused"],
    "Search: the old": ["old answer and the new one", "sent the outdated answer"],
    "Hybrid": ["Pushed out at turn", "window evicted"],
    "Agent: one question": ["This turn made 40 calls", "turn 4, call 40"],
    "Agent: a tool": ["has been cleared", "replaced the tool result"],
    "Agent: rules": ["Dropped when the summary", "compact dropped"],
    "Agent: a large model": ["The answer is in the request", "model_compact sent it"],
}


@pytest.fixture(scope="module")
def shared_playground():
    return Playground()


@pytest.fixture
def playground(shared_playground):
    shared_playground.jump_to(next(iter(PRESETS)))
    return shared_playground


def words(playground):
    return "".join(one for one in playground.shown if isinstance(one, str))


@pytest.mark.slow
def test_each_preset_shows_its_effect_in_either_unit_and_so_does_its_code(playground, capsys):
    for preset, (start, (shown, printed)) in zip(PRESETS, SHOWS.items(), strict=True):
        assert preset.startswith(start)
        playground.jump_to(preset)
        exec(playground.source, {})
        assert shown in words(playground) and printed in capsys.readouterr().out, preset
        assert playground.presets.value == preset
        assert shown in words(playground.set(tokenizer="words")), preset


@pytest.mark.slow
def test_the_cost_preset_draws_and_prints_the_running_total_against_the_naive_one(
    playground, capsys
):
    playground.jump_to("Quadratic cost: re-send it all")
    turns = memsim.simulate(memsim.example("riya")).turns
    total, naive = playground.shown[4].axes[1].lines
    assert list(total.get_ydata()) == list(turns["total"])
    assert list(naive.get_ydata()) == list(turns["naive"])
    assert f"{turns['total'].iloc[-1]:,}" in words(playground)
    assert "The answer is" not in words(playground)
    exec(playground.source, {})
    assert str(turns["total"].iloc[-1]) in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_keeps_its_story_and_offers_its_budget_if_that_matters(playground, name):
    preset, results = PRESETS[name], set()
    playground.jump_to(name)
    assert (playground.controls["budget"].layout.display == "none") == preset.fixed
    for times in 0.25, 1, 8:
        shown = words(playground.set(budget=round(preset.budget * times)))
        assert text(WORDS["presets"][name]["story"]) in shown and playground.presets.value == name
        results.add(re.search(r'<p class="m-lead.*?</p>(<p><b>.*?</p>)*', shown)[0])
    assert (len(results) == 1) == preset.fixed


def test_the_verdict_is_about_the_request_on_screen(playground):
    playground.set(window=False, search=True, budget=300, probe="What is my booking number?")
    assert "answer is in the request" in words(playground) and "GX48213" in words(playground)
    playground.set(asking=False)
    assert "not in the request" in words(playground)
    assert "GX48213" not in words(playground).split("What the model is sent")[1]


@pytest.mark.parametrize("memory", ["window", "clear"])
def test_a_verdict_on_a_later_call_agrees_with_its_messages(memory):
    chat = memsim.example("agent")
    run = memsim.simulate(chat, memory, 12_000)
    for turn, call in (1, 1), (1, 9), (4, 2), (4, 40), (8, 6):
        texts = {message["content"] for message in run.request(turn, call).messages}
        for probe in chat.probes:
            sent = any(chat.messages[place].content in texts for place in probe.evidence)
            assert (look_into(run, probe, turn, call).recall == 1) == sent


def test_moving_the_call_shows_that_request(playground):
    playground.set(example="agent", turn=4)
    playground.controls["call"].value = 17
    assert "Turn 4, call 17" in words(playground) and "call=17" in playground.source
    assert "Turn 6, call 3" in words(playground.set(turn=6))


@pytest.mark.slow
def test_a_recording_gets_the_budget_that_it_needs_and_rules_are_named(playground):
    budget = playground.set(window=False, model_summary=True, budget=300).controls["budget"]
    assert playground.problem is None and f"at least {budget.value:,}" in words(playground)
    with pytest.raises(memsim.MemsimError):
        memsim.simulate(playground.chat, "model_summary", budget.value - budget.step)
    ticks = playground.set(example="agent").controls
    assert ticks["summary"].value and ticks["model_summary"].layout.display == "none"
    playground.set(example="work", summary=False, facts=True)
    playground.steps.button.value = True
    (chart,) = playground.charts.shown
    assert any("facts (rules)" in name.get_text() for name in chart.legends[0].texts)
    playground.steps.button.value = False
    assert '"full"' in playground.set(show=COST, facts=False).source


@pytest.mark.slow
def test_no_state_is_refused_and_its_python_runs_as_printed(capsys):
    playground, rng = Playground(), Random(21)
    controls = playground.controls
    for chat, show in product(controls["example"].options, controls["show"].options):
        playground.set(example=chat, show=show)
        for count in (1, 3):
            ticked = rng.sample(playground.names, count)
            playground.set(
                **{name: name in ticked for name in playground.names},
                budget=rng.choice([0, 800]),
                reserve=rng.choice([0, 500]),
                asking=rng.random() < 0.5,
                turn=rng.choice([1, 1000]),
                call=rng.choice([1, 1000]),
            )
            assert playground.problem is None, (chat, show, ticked)
            exec(playground.source, names := {})
            assert names["chat"].messages == playground.chat.messages
    capsys.readouterr()


def test_the_page_for_your_own_chats_is_built_when_it_is_opened():
    playground = Playground()
    assert "own" not in vars(playground)
    playground.page.value = OWN
    assert playground.children[-1] is playground.own and playground.talk.layout.display == "none"
    assert playground.own.pasted.submit("Bot: Hello.\nSam: My bike is red.\nBot: Nice.")
    assert playground.chat.turns[0].question == "My bike is red."


def test_a_chat_of_one_turn_fills_its_chart():
    run = memsim.simulate(memsim.uniform_chat(1), "window", 100)
    for part in parts_chart(run).axes[0].collections:
        box = part.get_paths()[0].get_extents()
        assert box.width == 1 and box.height > 0


def test_every_preset_and_memory_has_its_words():
    assert list(WORDS["presets"]) == list(PRESETS)
    groups = [memory for group in ("four", "agents", "others") for memory in WORDS[group]]
    assert {name for memory in groups for name in memory["ticks"]} == MEMORIES.keys() - {"full"}


@pytest.mark.slow
def test_it_opens_on_a_chat_that_is_given():
    chat = memsim.uniform_chat(2000)
    playground = Playground(chat)
    assert playground.chat is chat and playground.page.value == OWN
    assert Playground([chat, "riya"]).own.chats == [chat, memsim.example("riya")]
    assert Playground(memsim.example("work")).controls["example"].value == "work"
    for wrong in 5, "nobody", memsim.Conversation([]):
        with pytest.raises(memsim.MemsimError):
            Playground(wrong)
