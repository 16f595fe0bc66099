"""Tables, charts and views on a short chat of one's own, whose probes name no evidence."""

import re
from dataclasses import replace
from functools import partial

import pytest
from chats import said

import memsim
from memsim import MemsimError, Probe, simple
from memsim.charts.comparison import three_measures
from memsim.charts.cost import cost_chart, parts_chart
from memsim.charts.probes import probe_map
from memsim.models.stand_in import summarise
from memsim.widgets import basics
from memsim.widgets.build import summaries_written
from memsim.widgets.hybrids import update_explorer
from memsim.widgets.search import as_it_grows, ranking_explorer

PROBES = [Probe("Where do I live?", "Leeds"), Probe("What is my dog called?", "Pepper")]
CHATTER = [f"Tell me something about crate K{n}00, please." for n in range(18)]
CHAT = replace(said("I live in Leeds.", "My dog is called Pepper.", *CHATTER), probes=PROBES)
RUN = memsim.simulate(CHAT, "window", 200)


def texts(figure):
    return [one.get_text() for one in figure.findobj(lambda one: hasattr(one, "get_text"))]


def test_the_summaries_of_a_chat_are_followed_from_where_its_answers_were_said():
    memory = memsim.Stateful(partial(simple.summary, summarise=summarise))
    _, chart = summaries_written(memsim.simulate(CHAT, memory, 80, tokenizer="words")).shown
    assert chart.axes[0].get_title("left").startswith("2 details")
    no_probes = memsim.simulate(replace(CHAT, probes=[]), memory, 80, tokenizer="words")
    assert "No summary has taken in" in summaries_written(no_probes)


def test_a_growing_chat_is_measured_only_at_turns_that_it_has():
    shown = as_it_grows([CHAT], ["search"], 200)
    assert re.findall(r"<th>After (\d+) turns", shown) == ["5", "10", "15", "20"]
    assert shown.count("<div>2 of 2") == 4
    with pytest.raises(MemsimError, match="first quarter"):
        as_it_grows([replace(CHAT, probes=[Probe("Which crate?", "K1700")])], ["search"], 200)


@pytest.mark.parametrize(
    "view",
    [
        lambda turn: update_explorer(CHAT, turn),
        lambda turn: basics.turn_by_turn(RUN, turn),
        lambda turn: basics.request_explorer(CHAT, turn),
        lambda turn: basics.probe_explorer(RUN, PROBES[0], turn),
        lambda turn: ranking_explorer(CHAT, "Where?", turn=turn),
        lambda turn: probe_map(RUN, turn=turn),
    ],
)
def test_a_turn_past_the_end_is_refused(view):
    assert getattr(view(20), "problem", None) is None
    with pytest.raises(MemsimError, match="no turn 40: the chat has 20 turns"):
        view(40)


def test_an_update_comes_half_way_by_default():
    assert update_explorer(CHAT).controls["turn"].value == 10


def test_three_measures_keeps_budgets_apart():
    table = memsim.compare(CHAT, ["full", "window"], [60, 4000], tokenizer="words", price="gpt-5.2")
    remembers, sends, _ = three_measures(table).axes
    names = [name.get_text() for name in remembers.get_yticklabels()]
    assert names == ["full history", "window\nbudget 60", "window\nbudget 4,000"]
    assert remembers.get_xlabel() == "answers sent, of 2"
    assert [bar.get_width() for bar in remembers.patches] == [2, 0, 2]
    assert [bar.get_width() for bar in sends.patches] == table["total"].tolist()


@pytest.mark.parametrize(("price", "ending"), [("gpt-5.2", ", at best"), ("gpt-6.2-sol", "")])
def test_three_measures_says_when_a_bill_is_a_best_case(price, ending):
    table = memsim.compare("riya", ["full"], tokenizer="words", price=price)
    assert three_measures(table).axes[2].get_xlabel() == f"dollars for a chat{ending}"


def test_three_measures_counts_upkeep_and_shows_what_is_unknown():
    def noting(messages, room):
        return [{"role": "system", "content": f"There were {len(messages)} messages."}]

    table = memsim.compare(CHAT, ["facts", noting], 200, tokenizer="words", price="gpt-5.2")
    _, sends, costs = three_measures(table).axes
    assert sends.patches[0].get_width() == table["total"][0] + table["upkeep"][0]
    assert sends.texts[1].get_text() == costs.texts[1].get_text() == "unknown"
    with pytest.raises(MemsimError, match="price="):
        three_measures(table.drop(columns="dollars"))


def test_what_rules_wrote_is_labelled_in_tables_and_charts():
    own = memsim.Facts(lambda text: [text])
    table = memsim.compare(CHAT, ["window", "summary", "window+facts", own], 200, price=None)
    assert table["written_by"].tolist() == ["", "rules", "rules", ""]
    priced = table.assign(dollars=1.0)
    assert {"window", "summary (rules)", "facts\nextractor=<lambda>"} <= set(
        texts(three_measures(priced))
    )
    run = memsim.simulate(CHAT, "window+facts", 200)
    assert repr(run).startswith("<Run of window+facts (rules): ")
    assert "window+facts (rules)" in texts(cost_chart(run))
    assert "mine (rules)" in texts(cost_chart({"mine": run}))
    assert {"window", "facts (rules)"} <= {t.split("\n")[0] for t in texts(parts_chart(run))}
    assert "facts (rules)" in texts(probe_map(run))


@pytest.mark.parametrize(
    ("example", "memory"), [("riya", "model_summary+model_facts"), ("agent", "model_compact")]
)
def test_what_a_model_wrote_is_not_called_rules(example, memory):
    assert memsim.simulate(memsim.example(example), memory).label() == memory
