"""`recall_and_cost` draws what a table from `compare` says, and nothing that it does not."""

import io
import math
import re
from dataclasses import replace
from functools import cache

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from every_chart import drawn_words, faults
from matplotlib.figure import Figure

import memsim
from memsim.analysis.comparison import NO_RECALL
from memsim.charts.comparison import recall_and_cost, three_measures
from memsim.support.errors import MemsimError
from memsim.support.paths import bundled

TERMS = {"tokenizer": "words", "price": "gpt-5.2"}
UNASKED = replace(memsim.generate(60, seed=3), title="unasked", probes=())


@cache
def sweep():
    chats = [memsim.generate(20), memsim.generate(40, seed=1)]
    return memsim.compare(chats, ["full", "window", "summary"], [400, 150], **TERMS)


def points(figure):
    return {line.get_label(): line.get_xydata().tolist() for line in figure.axes[0].lines}


def said(figure):
    return " | ".join(" ".join(words.get_text().split()) for words in drawn_words(figure))


@pytest.mark.parametrize("cost", ["tokens", "dollars", None])
def test_each_point_pools_the_chats(cost):
    table, figure = sweep(), recall_and_cost(sweep(), cost)
    drawn = points(figure)
    assert [len(line) for line in drawn.values()] == [1, 2, 2]
    for point, budget in zip(drawn["summary (rules)"], [150, 400], strict=True):
        rows = table.query(f"memory == 'summary' and budget == {budget}")
        spent = rows["total"] + rows["upkeep"] if cost == "tokens" else rows["dollars"]
        recall = (rows["recall"] * rows["probes"]).sum() / rows["probes"].sum()
        assert point == pytest.approx([spent.mean(), recall]) and rows["upkeep"].sum()
    axes = figure.axes[0]
    assert axes.get_xlabel().startswith("words" if cost == "tokens" else "dollars")
    assert axes.get_ylabel() == f"recall, of {rows['probes'].sum()} test questions"


def test_order_and_a_trip_through_csv_change_nothing():
    stored = pd.read_csv(io.StringIO(sweep().to_csv()), float_precision="round_trip")
    for table in stored, sweep().sort_values("total"), pd.concat([sweep(), sweep()]):
        assert points(recall_and_cost(table)) == points(recall_and_cost(sweep()))
        assert "Budgets: 150 and 400 words" in said(recall_and_cost(table))
        assert "budget 150 |" in said(three_measures(table))


def test_one_budget_with_no_full_history_and_no_price():
    figure = recall_and_cost(sweep().query("budget == 150").drop(columns="dollars"))
    assert [len(line) for line in points(figure).values()] == [1, 1]
    assert "Budget: 150 words |" in said(figure) + " |" and "words for a chat" in said(figure)


def test_a_chat_with_no_questions_moves_no_point():
    more = memsim.compare(UNASKED, ["full", "window", "summary"], [400, 150], **TERMS)
    figure = recall_and_cost(pd.concat([more, sweep()]))
    assert points(figure) == points(recall_and_cost(sweep()))
    assert "Left out: 1 chat with no test questions" in said(figure)
    for chart in recall_and_cost, three_measures:
        with pytest.raises(MemsimError) as refusal:
            chart(more.drop(columns="dollars"))
        assert str(refusal.value) == NO_RECALL


@pytest.mark.parametrize(
    ("column", "value", "cost", "why"),
    [
        ("overflow", 3, "tokens", "calls were refused"),
        ("upkeep", math.nan, "tokens", "the cost is unknown"),
        ("dollars", math.nan, "dollars", "the cost is unknown"),
    ],
)
def test_a_refused_or_unknown_run_is_named_and_has_no_point(column, value, cost, why):
    table = sweep().astype({"upkeep": float})
    table.loc[table.query("memory == 'window' and budget == 150").index[0], column] = value
    figure = recall_and_cost(table, cost)
    absent, present = points(figure)["window"]
    assert all(map(math.isnan, absent)) and not any(map(math.isnan, present))
    assert f"Not drawn, because {why}: window at 150." in said(figure)


@pytest.mark.parametrize(
    ("draw", "why"),
    [
        (lambda table: recall_and_cost(table.drop(columns="dollars"), "dollars"), "price="),
        (lambda table: recall_and_cost(table, "euros"), '"tokens" or "dollars"'),
        (lambda table: recall_and_cost(table.drop(columns="upkeep")), "columns: upkeep"),
        (lambda table: recall_and_cost(table.iloc[:0]), "no rows"),
        (lambda table: recall_and_cost(table.iloc[1:]), "same conversations"),
        (lambda table: recall_and_cost("riya"), "table from memsim.compare"),
    ],
)
def test_a_table_that_cannot_be_drawn_is_refused(draw, why):
    with pytest.raises(MemsimError, match=why):
        draw(sweep())


@pytest.mark.parametrize("count", [2, 4, 8, 12])
@pytest.mark.parametrize("own", [False, True])
def test_lines_that_coincide_are_all_named(count, own):
    window = sweep().query("memory == 'window'")
    names = [f"my $ memory {n}" for n in range(count)]
    table = pd.concat(window.assign(memory=name) for name in names)
    figure = (
        recall_and_cost(table, ax=Figure().subplots()).figure if own else recall_and_cost(table)
    )
    assert not faults(figure)
    assert all(name.replace("$", r"\$") in said(figure).split(" | ") for name in names)


def test_costs_that_are_far_apart_get_a_log_scale_which_a_redraw_undoes():
    table = sweep().assign(total=sweep()["total"].mask(sweep()["memory"] == "full", 10**7))
    figure = recall_and_cost(table, "tokens")
    assert figure.axes[0].get_xscale() == "log" and "(log scale)" in said(figure)
    assert not faults(figure)
    assert (
        recall_and_cost(sweep(), "tokens", figure).png() == recall_and_cost(sweep(), "tokens").png()
    )


def test_the_teaching_guide_makes_a_slide_in_three_lines(tmp_path, monkeypatch):
    guide = (bundled("docs") / "teaching.md").read_text(encoding="utf-8")
    [code] = re.findall(r"(?s)```python\n(.*?)```", guide.partition("## A chart for a slide")[2])
    monkeypatch.chdir(tmp_path)
    with plt.rc_context():
        exec(code, {"memsim": memsim, "plt": plt})
    assert len(code.splitlines()) == 3 and plt.imread("slide.png")[..., :3].mean() < 0.1
