"""The views of the lessons on facts and hybrids."""

import re

import pytest

import memsim
from memsim.widgets import hybrids
from memsim.widgets.facts import FactsView

RIYA = memsim.example("riya")

HOSTILE = "<img src=x onerror=alert(1)> $a^$"


def bars(figure):
    """The edges of the probe map's bars, by mechanism."""
    drawn = figure.axes[0].collections
    return {c.get_gid(): [x for path in c.get_paths() for x, _ in path.vertices] for c in drawn}


def test_typing_changes_the_store():
    view = FactsView(["I live in Porto."])
    for sentence in ["I live in Graz now.", "  ", HOSTILE]:
        view.box.submit(sentence)
    said, stored = view.shown[0].split("<h3>The store")
    assert "Graz" in stored and "Porto" not in stored
    assert (
        "not stored, as" in said.split("m-bubble")[3] and "1 fact in" in said and "<img" not in said
    )
    view.children[1].children[1].click()
    assert "empty" in view.shown[0]


@pytest.mark.slow
def test_the_hybrid_map_draws_only_what_is_ticked():
    view = hybrids.hybrid_map(RIYA)
    assert {"window", "facts", "search"} <= set(bars(view.shown[1]))
    view.set(window=False, summary=False, search=False)
    assert set(bars(view.shown[1])) == {"facts", "track"}
    assert "Tick at least one" in view.set(facts=False).shown[0]


@pytest.mark.slow
def test_a_longer_persona_leaves_less_for_memory():
    chat = memsim.example("companion")
    longer = hybrids.with_persona(chat, 500)
    assert len(longer.messages[0].content.split()) == 500
    assert longer.messages[1:] == chat.messages[1:] and longer.probes == chat.probes
    view = hybrids.persona_explorer(chat)

    def size(part, **values):
        return int(re.search(rf"(?i)>{part}<.*?<span>(\d+)", view.set(**values).shown[0])[1])

    assert size("window", words=20) > size("window", words=400)
    assert size("system prompt", words=20) < size("system prompt", words=560)
    assert size("window", words=20, recent=10) < size("window", recent=90)


@pytest.mark.slow
@pytest.mark.parametrize("turn", [20, 60])
def test_an_update_ends_one_mechanism_and_starts_another(turn):
    drawn = bars(hybrids.update_explorer(RIYA).set(turn=turn).shown[1])
    assert max(drawn["facts"]) == turn - 0.5
    assert min(drawn["search"]) > turn
