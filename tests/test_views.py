"""The shared machinery of charts and widgets, and the data that the first lessons draw."""

import io
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from chats import said
from matplotlib.text import Text
from PIL import Image

import memsim
from memsim.charts.cost import cost_chart, parts_chart
from memsim.charts.probes import probe_map, some_probes
from memsim.charts.style import Picture, counted_as
from memsim.widgets import basics
from memsim.widgets.predict import ask, seal
from memsim.widgets.request import side_by_side
from memsim.widgets.view import View, slider

RIYA = memsim.example("riya")
SNACK = memsim.Probe("Suggest a snack for the train.", "peanuts")


def lines(axes):
    return {line.get_label(): line for line in axes.lines}


@pytest.mark.slow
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
    view = View(lambda n: str(memsim.simulate(RIYA, "window", n)), n=slider("n", 1, 1, 999))
    assert "leaves no room" in view.shown[0]
    assert view.set(n=900).problem is None


@pytest.mark.parametrize("trim", [True, False])
@pytest.mark.parametrize("moved", [{"extra": 400}, {"budget": 100, "reserve": 400}])
def test_settings_that_leave_no_room_show_a_refused_request(moved, trim):
    view = basics.request_explorer(RIYA, 12).set(**{"reserve": 90, **moved}, trim=trim)
    assert view.problem is None and "✗ Refused." in view.shown[0]
    assert ("Tool definitions" in view.shown[0]) == ("extra" in moved)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("values", "total"),
    [((20, 10, 10, 10), 4200), ((1, 0, 1, 0), 1), ((200, 500, 100, 300), 8_080_000)],
)
def test_the_cost_sliders_draw_the_table(values, total):
    view = basics.cost_explorer()
    view.set(**dict(zip(view.controls, values, strict=True)))
    each, running = view.shown[1].axes
    assert (
        list(lines(each)["full history"].get_ydata()) == memsim.cost_table(*values)["sent"].tolist()
    )
    assert (
        lines(running)["full history"].get_ydata()[-1] == total < running.get_ylim()[1] < 2 * total
    )
    assert len(each.lines) == 1


@pytest.mark.slow
@pytest.mark.parametrize(("budget", "every"), [(200, 1), (4000, 79)])
def test_the_cost_controls_draw_each_memory(budget, every):
    _, sizes, totals = basics.cost_controls(RIYA).set(budget=budget, every=every).shown
    peaks = {
        a.get_title("left"): a.collections[0].get_paths()[0].get_extents().y1 for a in sizes.axes
    }
    assert all(budget / 2 < peaks[name] <= budget for name in ("window", "summary (rules)"))
    assert len({axes.get_ylim() for axes in sizes.axes}) == 1
    drawn = lines(totals.axes[0])
    assert (list(drawn["restart"].get_ydata()) == list(drawn["full history"].get_ydata())) == (
        every == 79
    )


def test_charts_mark_a_refusal_and_never_draw_it_as_cheap():
    run = memsim.simulate(memsim.uniform_chat(8), "full", 100, tokenizer="words")
    each, total = cost_chart(run).axes
    for axes in each, parts_chart(run).axes[0]:
        assert list(lines(axes)["refused: too large"].get_xdata()) == [6, 7, 8]
    assert "full history" in [one.get_text() for one in total.figure.legends[0].texts]
    assert not any("full history" in one.get_text() for one in total.texts)
    assert all(value != value for value in lines(total)["full history"].get_ydata()[5:])


def turns_covered(figure, name):
    """Each row and turn that the probe map's bars of one kind cover."""
    axes, covered = figure.axes[0], set()
    for path in (
        p for bars in axes.collections if bars.get_gid() == name for p in bars.get_paths()
    ):
        box = path.get_extents()
        row = abs(axes.get_yticks() - box.y0).argmin()
        covered |= {(row, turn) for turn in range(round(box.x0 + 0.5), round(box.x1 + 0.5))}
    return covered


@pytest.mark.parametrize(("messages", "budget"), [(4, None), (None, 1000), (None, 6000)])
def test_the_probe_map_draws_the_verdict_of_every_turn(messages, budget):
    run, probes = memsim.simulate(RIYA, memsim.Window(messages=messages), budget), some_probes(RIYA)
    figure, scores = probe_map(run), run.scores(range(80), probes)
    rows = scores[scores["recall"] == 1]
    assert turns_covered(figure, "window") == set(zip(rows["probe"], rows["turn"] + 1, strict=True))
    assert {row for row, _ in turns_covered(figure, "window")} == set(range(10))


@pytest.mark.parametrize("width", [4.6, 9])
def test_the_probe_map_has_whole_questions_the_focus_and_the_turn(width):
    longest = sorted(RIYA.probes, key=lambda probe: len(probe.question))[-6:]
    run = memsim.simulate(RIYA, "window", 600)
    figure = probe_map(run, longest, width=width, focus=SNACK, turn=14)
    ticks, drawn = figure.axes[0].get_yticklabels(), lines(figure.axes[0])
    assert [" ".join(t.get_text().split()) for t in ticks] == [
        p.question for p in [SNACK, *longest]
    ]
    assert min(item.get_window_extent().x0 for item in [*ticks, *figure.legends]) >= 0
    assert drawn["the answer is said here"].get_xdata()[0] == 6
    assert drawn["turn 14"].get_xdata()[0] == 14


@pytest.mark.filterwarnings("error")
def test_labels_are_never_boxes_and_never_left_out():
    run = memsim.simulate(memsim.uniform_chat(2), tokenizer="words")
    figure = cost_chart({"_mine": run, "北京": run, "上海": run, "Ⓐ": run})
    names = [name.get_text() for name in figure.axes[1].texts if name.get_gid() == "named"][1:]
    assert names[0].endswith("_mine") and names[1] in ("北京", "[Chinese: no font]")
    assert len(names) == 4 and names[3] == "Ⓐ"  # only STIX, of matplotlib's own fonts, has that
    figure.canvas.draw()  # a missing glyph would warn


def test_remembered_text_is_drawn_as_matplotlib_draws_it():
    figure = Picture()
    for turns in (5, 50, 5):
        png = cost_chart(memsim.simulate(memsim.uniform_chat(turns)), figure).png()
    figure.canvas.draw()
    plain = np.asarray(figure.canvas.buffer_rgba())[..., :3].astype(int)
    assert abs(plain - np.asarray(Image.open(io.BytesIO(png)))).max() <= 2


def test_each_part_of_a_hybrid_has_a_lane_of_its_own_with_its_name():
    run, probes = memsim.simulate(RIYA, "window+facts+search", 600), some_probes(RIYA, 3)
    figure, scores = probe_map(run, probes), run.scores(range(80), probes)
    (axes,) = figure.axes
    parts = ["window", "facts", "search"]
    rows = scores[scores["recall"] == 1]
    covered = set().union(*(turns_covered(figure, name) for name in parts))
    assert covered == set(zip(rows["probe"], rows["turn"] + 1, strict=True))
    bars = {one.get_gid(): one for one in axes.collections}
    levels = [{path.get_extents().y0 for path in bars[name].get_paths()} for name in parts]
    assert sum(map(len, levels)) == len(set().union(*levels))
    assert not any(one.get_hatch() for one in bars.values())
    assert [one.get_text() for one in axes.texts[:9]] == ["window", "facts (rules)", "search"] * 3


@pytest.mark.parametrize("messages", [4, 20, 40])
def test_a_limit_on_messages_takes_the_place_of_the_budget(messages):
    view = basics.window_map(RIYA, 600, probes=[SNACK]).set(messages=messages)
    assert f"about {messages // 2} turns" in view.shown[0]
    assert view.controls["budget"].layout.display == "none"


def test_a_seal_names_a_choice_wherever_it_stands():
    for choices in ["Left", "Right"], ["Right", "Left"]:
        assert ask(choices=choices, answer=seal("Right")).question.answer == "Right"
    with pytest.raises(memsim.MemsimError, match="reworded"):
        ask(choices=["Left", "To the right"], answer=seal("Right"))


def test_the_right_choice_is_given_by_its_place():
    assert ask(choices=["Left", "Right"], answer=2).question.answer == "Right"
    for answer in (0, 3, "Right"):
        with pytest.raises(memsim.MemsimError, match="from 1 to 2"):
            ask(choices=["Left", "Right"], answer=answer)


def test_an_agents_request_is_shown_as_sent_and_stays_small():
    messages = [{"role": "user", "content": "Mend the build."}]
    for n in range(400):
        call = {"id": str(n), "function": {"name": "read", "arguments": "{}"}}
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": str(n), "content": f"log{n}x\n" * 900})
    chat = memsim.Conversation.from_messages([*messages, {"role": "assistant", "content": "Done."}])
    run = memsim.simulate(chat, memsim.ClearTools(keep=3, trigger=5000), tokenizer="words")
    request = run.request(1, call=401)
    seen, sent = side_by_side(request, focus=[2]).split("What the model is sent")
    assert "log0x" in seen and "log0x" not in sent and "log399x" in sent
    assert "changed" in sent and "more messages" in sent and "call 401" in sent
    assert len(side_by_side(request)) < 600_000


def test_only_an_unusual_way_of_counting_is_named():
    run = memsim.simulate(RIYA, "window", 600)
    figure = cost_chart(run)
    texts = " ".join(item.get_text() for item in figure.findobj(Text))
    assert "o200k" not in texts + side_by_side(run.request(9))
    assert figure.axes[0].get_ylabel() == run.unit.split()[-1]
    assert counted_as("o200k_base tokens") == "" and "2019" in counted_as("gpt2 tokens")


@pytest.mark.parametrize("budget", [100, 500, 5200])
def test_the_explorer_opens_on_the_turn_that_loses_the_answer(budget):
    run = memsim.simulate(RIYA, "window", budget, tokenizer="words" if budget > 100 else None)
    view = basics.probe_explorer(run, SNACK)
    turn = view.controls["turn"].value
    assert f"Our test question, on turn {turn}" in view.shown[0]
    assert ("not in the request" in view.shown[0]) == (budget < 5200)
    assert budget == 100 or "not in the request" not in view.set(turn=turn - 1).shown[0]


def test_users_text_stays_text():
    nasty = "<img src=x onerror=alert(1)> costs $5 or $\\frac{ 東京"
    chat = memsim.Conversation(said(nasty, nasty).messages, probes=[memsim.Probe(nasty, "costs")])
    run = memsim.simulate(chat)
    shown = side_by_side(run.request(2))
    assert "<img" not in shown and "&lt;img" in shown and "$5" not in shown
    assert probe_map(run).png().startswith(b"\x89PNG") and cost_chart({"$a^$": run}).png()


def test_a_message_that_is_left_out_is_still_on_the_screen():
    view = basics.request_explorer(RIYA).set(turn=20, budget=500)
    left_out = memsim.simulate(RIYA, "window", 500, 60).turns["left_out"][20]
    seen, sent = view.shown[0].split("What the model is sent")
    assert f"leaves out {left_out} earlier messages" in seen
    assert f"turns 1 to {left_out // 2} are left out" in sent
    assert "turn 1, not sent" in seen and "My name is Riya" in seen and "My name" not in sent
    assert "My name is Riya" in view.set(turn=2).shown[0].split("What the model is sent")[1]
    assert "Refused" in view.set(turn=20, trim=False).shown[0]


@pytest.mark.parametrize("memory", ["full", "window", "summary", "window+facts"])
@pytest.mark.parametrize("turn", [5, 14, 40, 79])
def test_the_turns_that_are_shown_and_folded_add_up_to_the_chat(memory, turn):
    run = memsim.simulate(RIYA, memory, None if memory == "full" else 600)
    shown = side_by_side(run.request(turn), focus=[RIYA.turns[2].start]).partition("<details")[0]
    seen, sent = shown.split("What the model is sent")
    for side in seen, sent:
        folded = sum(map(int, re.findall(r"(\d+) more turn", side)))
        spans = re.findall(r"turns? (\d+)(?: to (\d+))? (?:is|are) left out", side)
        left_out = sum(int(last or first) - int(first) + 1 for first, last in spans)
        assert side.count("<small>User, turn") + folded + left_out == turn
