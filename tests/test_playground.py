"""The playground, driven from Python. test_playground_browser.py has what needs a browser."""

import pytest

import memsim
from memsim.analysis.losses import look_into
from memsim.widgets.playground import PRESETS, Playground
from memsim.widgets.playground_parts import COST, RIVALS

MINE = (
    "User: I live in Graz.\nAssistant: Lovely!\n" + "User: Tell me more.\nAssistant: Gladly.\n" * 9
)
SHOWS = {  # on the screen, and in what the Python prints
    "Eviction": ["window evicted"] * 2,
    "Quadratic cost": ["times the", "naive"],
    "Overflow": ["is refused"] * 2,
    "Summary": ["model_summary dropped"] * 2,
    "Facts": ["never extracted"] * 2,
    "Search: a paraphrase": ["shares no keyword"] * 2,
    "Search: the old": ["sent the outdated answer"] * 2,
    "Hybrid": ["window evicted"] * 2,
    "Agent: one question": ["This turn made 40 calls", "turn 4, call 40"],
    "Agent: a tool": ["clear replaced the tool result"] * 2,
    "Agent: rules": ["compact dropped"] * 2,
    "Agent: a large model": ["model_compact sent it"] * 2,
}


@pytest.fixture(scope="module")
def shared_playground():
    return Playground()


@pytest.fixture
def playground(shared_playground):
    shared_playground.question.value = shared_playground.answer.value = ""
    shared_playground.jump_to(next(iter(PRESETS)))
    return shared_playground


def words(playground):
    return "".join(playground.shown)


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
    total, naive = playground.charts.shown[0].axes[1].lines
    assert list(total.get_ydata()) == list(turns["total"])
    assert list(naive.get_ydata()) == list(turns["naive"])
    assert f"{turns['total'].iloc[-1]:,}" in words(playground)
    assert "The answer is" not in words(playground)
    exec(playground.source, {})
    assert str(turns["total"].iloc[-1]) in capsys.readouterr().out


def test_the_verdict_is_about_the_request_on_screen(playground):
    playground.set(window=False, search=True, budget=300, probe="What is my booking number?")
    assert "answer is in the request" in words(playground) and "GX48213" in words(playground)
    playground.set(asking=False)
    assert "answer is missing" in words(playground)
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
def test_recorded_memories_refuse_plainly_and_rules_are_named(playground):
    playground.set(window=False, model_summary=True, budget=300)
    assert "or use summary" in playground.problem and not playground.charts.shown
    assert "no recording" in playground.set(example="agent").problem
    playground.set(example="work", model_summary=False, facts=True)
    assert "written by rules" in words(playground)
    for chart in playground.charts.shown:
        assert any("by rules" in note.get_text() for note in chart.axes[0].texts)
    playground.set(show=RIVALS, budget=1200)
    assert ">model_summary</th>" in words(playground) and ">model_facts</th>" in words(playground)
    assert "Tick at least one" in playground.set(show=COST, facts=False).problem


@pytest.mark.slow
def test_a_pasted_chat_and_question(playground, capsys):
    assert not playground.pasted.submit("no speakers") and playground.chat.probes
    assert playground.pasted.submit(MINE) and "Type your question" in words(playground)
    playground.question.submit("Where's <b>home</b>?")
    assert "Type its answer" in words(playground) and "<b>home" not in words(playground)
    playground.answer.submit("Graz")
    assert "window evicted it" in words(playground)
    assert "facts sent it" in words(playground.set(facts=True))
    exec(playground.source, {"chat": playground.chat})
    assert "facts sent it" in capsys.readouterr().out
    playground.answer.submit("")
    assert "Type its answer" in words(playground)


@pytest.mark.slow
def test_it_opens_on_a_chat_that_is_given():
    chat = memsim.uniform_chat(2000)
    playground = Playground(chat)
    assert playground.chat is chat and "Turn 2000" in words(playground)
    for wrong in 5, "nobody", memsim.Conversation([]):
        with pytest.raises(memsim.MemsimError):
            Playground(wrong)
