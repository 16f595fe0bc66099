"""The charts, views and checks of the lessons on facts and hybrids."""

import re

import pandas as pd
import pytest
from memsim.exercises.facts import check_extractor

import memsim
from memsim.charts.comparison import frontier_chart
from memsim.widgets import hybrids
from memsim.widgets.facts import FactsView, store_by_turn, two_extractors

RIYA = memsim.example("riya")

HOSTILE = "<img src=x onerror=alert(1)> $a^$"


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr("memsim.analysis.contest.has_embedding_model", lambda: False)


def lines(figure):
    return {line.get_label(): line.get_xydata().tolist() for line in figure.axes[0].lines}


def bars(figure):
    """The edges of the probe map's bars, by mechanism."""
    drawn = figure.axes[0].collections
    return {c.get_gid(): [x for path in c.get_paths() for x, _ in path.vertices] for c in drawn}


def comparison(*rows):
    names = ["conversation", "memory", "budget", "sent", "upkeep", "recall", "overflow"]
    return pd.DataFrame(rows, columns=names).assign(turns=10, unit="words")


def chat_of(*said, probes=()):
    return memsim.Conversation([memsim.Message("user", text) for text in said], probes=probes)


def test_dollars_can_reverse_the_frontier_and_each_point_has_its_budget():
    table = comparison(("a", "full", None, 900, 0, 1.0, 0), ("a", "window", 1200, 300, 0, 0.25, 0))
    table = table.astype({"budget": "Int64"})
    assert lines(frontier_chart(table))["frontier"] == [[300, 25], [900, 100]]
    with pytest.raises(memsim.MemsimError, match="price"):
        frontier_chart(table, dollars=True)
    chart = frontier_chart(table.assign(dollars=[0.11, 0.14]), dollars=True)
    assert lines(chart)["frontier"] == [[0.11, 100]] and "dollars" in chart.axes[0].get_xlabel()
    assert {text.get_text() for text in chart.axes[0].texts} == {"no budget", "1,200"}


def test_the_frontier_counts_upkeep_and_leaves_out_a_run_with_refused_turns():
    drawn = lines(
        frontier_chart(
            comparison(
                ("a", "window", 200, 200, 0, 0.5, 0),
                ("a", "window", 100, 100, 0, 0.25, 0),
                ("a", "summary", 100, 90, 1500, 0.5, 0),
                ("a", "search", 100, 10, 0, 1.0, 3),
            )
        )
    )
    assert drawn["window"] == drawn["frontier"] == [[100, 25], [200, 50]]
    assert drawn["summary"] == [[240, 50]]
    assert drawn["had refused turns"] == [[10, 100]]


def test_a_really_refused_turn_is_marked():
    chat = chat_of("I live in Graz.", "word " * 50, probes=[memsim.Probe("Where?", "Graz")])
    table = memsim.compare(chat, ["full", "facts"], [30, 100], tokenizer="words")
    drawn = lines(frontier_chart(table))
    assert drawn["had refused turns"] == drawn["facts"][:1]
    assert drawn["facts"][0] not in drawn["frontier"] and drawn["frontier"]


def test_the_chart_shows_the_spread_and_redraws_in_place():
    table = comparison(("a", "facts", 99, 10, 0, 0.25, 0), ("b", "facts", 99, 30, 0, 0.75, 0))
    figure = frontier_chart(comparison(("a", "window", 99, 10, 0, 1, 1)))
    assert frontier_chart(table, figure) is figure
    assert lines(figure) == {"facts": [[20, 50]], "frontier": [[20, 50]]}
    assert figure.axes[0].collections[0].get_segments()[0].tolist() == [[20, 25], [20, 75]]
    assert "words" in figure.axes[0].get_xlabel()


def test_any_name_reaches_the_legend():
    names = [HOSTILE, "_mine", "x" * 200, *"abcdefg"]
    figure = frontier_chart(comparison(*[("a", name, 9, 9, 0, 1, 0) for name in names]))
    assert figure.png() and len(figure.legends[0].texts) == len(names) + 1
    box = figure.legends[0].get_window_extent()
    assert box.x0 >= 0 and box.x1 <= figure.bbox.width


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (None, "memsim.compare"),
        (comparison(), "no recall"),
        (comparison(("a", "window", 9, 9, 0, None, 0)), "probes"),
        (comparison(*[("a", "window", 9, 9, 0, 1, 0)] * 2).assign(unit=["x", "y"]), "same unit"),
    ],
)
def test_the_frontier_chart_refuses_what_it_cannot_draw(table, cause):
    with pytest.raises(memsim.MemsimError, match=cause):
        frontier_chart(table)


def test_the_store_is_shown_as_it_stood():
    view = store_by_turn(memsim.simulate(RIYA, "facts"), 53)
    assert "Lives in Bengaluru" in view.shown[0] and "Pune" not in view.shown[0].split("store:")[1]
    said, stored = view.set(turn=54).shown[0].split("Facts in the store:")
    assert "replaced “Lives in Bengaluru” with “Lives in Pune”" in said
    assert "Lives in Pune" in stored and "Bengaluru" not in stored


def test_typing_changes_the_store():
    view = FactsView(["I live in Porto."])
    for sentence in ["I live in Graz now.", "  ", HOSTILE]:
        view.box.submit(sentence)
    said, stored = view.shown[0].split("Facts in the store: 1")
    assert "Graz" in stored and "Porto" not in stored
    assert "not stored, as" in said.split("Turn 3")[1] and "<img" not in said
    view.children[0].children[1].click()
    assert "empty" in view.shown[0]


@pytest.mark.slow
def test_the_hybrid_map_draws_only_what_is_ticked():
    view = hybrids.hybrid_map(RIYA)
    assert {"window", "facts", "search"} <= set(bars(view.shown[0]))
    view.set(window=False, summary=False, search=False)
    assert set(bars(view.shown[0])) == {"facts", "missing"}
    assert "Tick at least one" in view.set(facts=False).shown[0]


@pytest.mark.slow
def test_a_longer_persona_leaves_less_for_memory():
    chat = memsim.example("companion")
    longer = hybrids.with_persona(chat, 500)
    assert len(longer.messages[0].content.split()) == 500
    assert longer.messages[1:] == chat.messages[1:] and longer.probes == chat.probes
    view = hybrids.persona_explorer(chat)

    def size(part, **values):
        return int(re.search(rf"{part} (\d+)", view.set(**values).shown[1])[1])

    assert size("window", words=20) > size("window", words=400)
    assert size("system prompt", words=20) < size("system prompt", words=560)
    assert size("window", words=20, recent=10) < size("window", recent=90)


def test_a_tier_is_priced_by_its_bill():
    view = hybrids.tiers([RIYA], "window").set(free=300, paid=900)
    for row, budget in zip(view.shown[0].split("<tr>")[2:], (300, 900), strict=True):
        run = memsim.simulate(RIYA, "window", budget)
        dollars = memsim.bill(run, "gpt-5.4-mini")["dollars"].sum() * hybrids.USERS
        assert f"</span>{dollars:,.0f}<" in row and f">{run.scores().recall.mean():.0%} (" in row


@pytest.mark.slow
@pytest.mark.parametrize("turn", [20, 60])
def test_an_update_ends_one_mechanism_and_starts_another(turn):
    drawn = bars(hybrids.update_explorer(RIYA).set(turn=turn).shown[0])
    assert max(drawn["facts"]) == turn - 0.5
    assert min(drawn["search"]) > turn


def test_the_extractor_check_rejects_near_misses():
    assert "No book" in check_extractor(lambda text: [memsim.Fact("book", text)]).message
    assert "one fact" in check_extractor(lambda text: []).message


def test_the_two_extractors_are_shown_on_the_same_turns():
    rules, model = (
        two_extractors(RIYA, 5).shown[0].split("A large model, recorded: turns 32 to 39", 1)
    )
    assert "Our rules: turns 32 to 39" in rules and "DELETED" not in rules
    assert "DELETED · goa_stay" in model and "UPDATED · goa_trip" in model


def test_a_comparison_labels_rules_and_leaves_out_a_recording_that_does_not_fit():
    table = hybrids.on_equal_terms([RIYA], ["facts", "model_summary"], [400, 1200])
    runs = [["facts (rules)", 400], ["facts (rules)", 1200], ["model_summary", 1200]]
    assert table[["memory", "budget"]].values.tolist() == runs
