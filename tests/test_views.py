"""The shared machinery of charts and widgets, and the data that the first lessons draw."""

from dataclasses import replace

import matplotlib.pyplot as plt
import pytest
from chats import said

import memsim
from memsim.charts.cost import cost_chart, parts_chart
from memsim.charts.probes import probe_map
from memsim.widgets import basics, summary
from memsim.widgets.playground import PRESETS, Playground
from memsim.widgets.request import side_by_side
from memsim.widgets.view import View, slider

RIYA = memsim.example("riya")


def lines(axes):
    return {line.get_label(): line for line in axes.lines}


def test_a_view_built_three_times_redraws_once_a_move_and_leaks_nothing():
    control, draws = slider("Turns", 1, 1, 99), []

    def draw(turns):
        draws.append(turns)
        return cost_chart(memsim.simulate(memsim.uniform_chat(turns)))

    *_, view = [View(draw, turns=control) for _ in range(3)]
    (image,) = view.screen.children
    for value in range(2, 8):
        before = image.value
        control.value = value
        assert view.screen.children == (image,) and image.value not in (before, b"")
    assert draws == [1, 1, 1, 2, 3, 4, 5, 6, 7] and not plt.get_fignums()


def test_a_broken_callback_is_raised_and_a_refusal_is_shown():
    with pytest.raises(ZeroDivisionError):
        View(lambda n: str(1 / n), n=slider("n", 1, 0, 1)).controls["n"].value = 0
    view = basics.request_explorer(RIYA).set(budget=100, reserve=400)
    assert "leaves no room" in view.shown[0]
    assert view.set(budget=2000).problem is None


@pytest.mark.parametrize(
    ("values", "total"),
    [((20, 10, 10, 10), 4200), ((1, 0, 1, 0), 1), ((200, 500, 100, 300), 8_080_000)],
)
def test_the_cost_sliders_draw_the_table(values, total):
    view = basics.cost_explorer()
    view.set(**dict(zip(view.controls, values, strict=True)))
    each, running = view.shown[0].axes
    assert list(lines(each)["full"].get_ydata()) == memsim.cost_table(*values)["sent"].tolist()
    assert lines(running)["full"].get_ydata()[-1] == total < running.get_ylim()[1] < 2 * total
    assert len(each.lines) == 1


@pytest.mark.parametrize(("budget", "every"), [(200, 1), (4000, 79)])
def test_the_cost_controls_draw_each_memory(budget, every):
    drawn = lines(basics.cost_controls(RIYA).set(budget=budget, every=every).shown[0].axes[0])
    assert all(
        budget / 2 < max(drawn[name].get_ydata()) <= budget for name in ("window", "summary")
    )
    assert (list(drawn["restart"].get_ydata()) == list(drawn["full"].get_ydata())) == (every == 79)


def test_charts_mark_a_refusal_and_never_draw_it_as_cheap():
    run = memsim.simulate(memsim.uniform_chat(8), "full", 100, tokenizer="words")
    each, total = cost_chart(run).axes
    for axes in each, parts_chart(run).axes[0]:
        assert list(lines(axes)["refused: too large"].get_xdata()) == [6, 7, 8]
    assert all(value != value for value in lines(total)["full"].get_ydata()[5:])


@pytest.mark.parametrize("budget", [200, 1000, 6000])
def test_the_probe_map_draws_the_verdicts(budget):
    run = memsim.simulate(RIYA, "window", budget)
    drawn = lines(probe_map(run, RIYA.probes[:5]).axes[0])
    for name, recall in ("sent by window", 1), ("missing", 0):
        for turn, row in drawn[name].get_xydata() if name in drawn else []:
            assert run.explain(RIYA.probes[int(row)], turn=int(turn)).recall == recall
    assert len(drawn) > 0 and ("missing" in drawn) == (budget < 6000)


def test_users_text_stays_text():
    nasty = "<img src=x onerror=alert(1)> costs $5 or $\\frac{ 東京"
    chat = memsim.Conversation(said(nasty, nasty).messages, probes=[memsim.Probe(nasty, "costs")])
    run = memsim.simulate(chat)
    shown = side_by_side(run.request(2))
    assert "<img" not in shown and "&lt;img" in shown and "$5" not in shown
    assert probe_map(run).png().startswith(b"\x89PNG") and cost_chart({"$a^$": run}).png()


def test_evicted_turns_are_greyed_and_still_shown():
    view = basics.request_explorer(RIYA).set(turn=20, budget=500)
    left_out = memsim.simulate(RIYA, "window", 500, 60).turns["left_out"][20]
    assert view.shown[0].count("· not sent") == left_out > 0
    assert view.shown[0].count("My name is Riya") == 1
    assert view.set(turn=2).shown[0].count("My name is Riya") == 2
    assert "Refused" in view.set(turn=20, trim=False).shown[0]


def test_typing_adds_turns_and_a_new_chat_starts_empty():
    view = basics.TypingView()
    for _ in range(8):
        view.box.value = "Tell me more about that"
    assert view.shown[0].count("Sam") == 1 and "Turn 9" in view.shown[0]
    view.children[0].children[-1].click()
    view.box.value = "What is my name?"
    assert "Sam" not in view.shown[0] and "Turn 1" in view.shown[0]


def test_the_generation_viewer_strikes_out_just_what_was_lost():
    chat = said("Booked hut 4417", "next", "more", reply="ok")
    run = memsim.simulate(chat, memsim.Summary(lambda *_: "hut Paris"), 9, tokenizer="words")
    generation = run.state("summary").generations[0]
    shown = summary.generation_step(chat, [replace(generation, text="hut Paris")], 1)
    assert f'{summary.STRUCK}">4417<' in shown and f'{summary.ADDED}">Paris<' in shown
    assert '">hut</span>' not in shown


@pytest.mark.parametrize("budget", [400, 1400])
def test_the_survival_chart_draws_the_table(budget):
    name = next(iter(summary.LIVE))
    chats = map(memsim.example, memsim.EXAMPLES)
    table = summary.survival_table((c, summary.generations_of(c, name, budget)) for c in chats)
    first = table[(table["kind"] == "gist") & (table["age"] == 1)].groupby("chat")["kept"].mean()
    gist, *_ = summary.survival_by_kind().set(budget=budget).shown[0].axes[0].lines
    assert gist.get_ydata()[0] == pytest.approx(first.mean())


def test_each_preset_shows_its_failure_and_its_code_reproduces_it(capsys):
    expected = [
        "window evicted",
        "full sent it",
        "is refused",
        "summary dropped",
        "never extracted",
    ]
    expected += ["shares no keyword", "sent the outdated answer", "window evicted"]
    playground = Playground()
    for preset, cause in zip(PRESETS, expected, strict=True):
        playground.jump_to(preset)
        exec(playground.source, {})
        assert cause in playground.shown[0] and cause in capsys.readouterr().out


def test_the_playground_follows_the_conversation_and_survives_no_memory():
    playground = Playground().set(example="work")
    assert playground.controls["turn"].max == len(memsim.example("work").turns)
    assert playground.controls["probe"].value == memsim.example("work").probes[0].question
    assert (
        "Tick at least one" in playground.set(window=False).problem and not playground.charts.shown
    )
    assert len(playground.set(facts=True).charts.shown) == 2
