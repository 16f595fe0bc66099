"""The lesson on agents: its views show the runs' own figures."""

import re

import pytest

import memsim
from memsim.support.paths import bundled
from memsim.widgets import agents as show

LESSON = bundled("notebooks") / "12_agents.ipynb"


def replay(memory, budget=None):
    return memsim.simulate(memsim.example("agent"), memory, budget, tokenizer="words")


@pytest.fixture(scope="module")
def full():
    return replay("full")


def test_the_slider_shows_that_calls_request_and_reply(full):
    lead, chart, cards = show.turn_explorer(full, 4).set(call=40).shown
    request = full.request(4, call=40)
    assert f"Call 40 sends {request.size:,} words" in lead
    assert list(chart.axes[0].patches[1].get_data().values) == list(full.calls["sent"])
    assert "overcharged by £10.02" in cards


def test_a_turn_that_is_not_there_is_refused(full):
    with pytest.raises(memsim.MemsimError):
        show.turn_explorer(full, 9)


def test_what_was_lost_follows_the_compaction_that_is_on_show():
    view = show.compactions({"The summary": replay(memsim.ModelCompact())})
    lost = [view.set(number=n).shown[0].partition("What was lost")[2] for n in (1, 2, 3)]
    assert len(set(lost)) == 3 and "Tansy Hill" in lost[-1] and "Tansy Hill" not in lost[0]
    assert "Summary 3 has 2 of the 2 instructions" in view.shown[0]


def test_a_run_that_never_compacts_says_so():
    never = replay(memsim.Compact(trigger=10**6))
    assert "no compaction 1" in show.compactions({"Rules": never}).shown[0]


def test_a_run_with_refused_calls_is_marked_in_every_table(full):
    runs = {"full": full, "tiny": replay("window", 200)}
    for view in show.savings, show.losses:
        assert re.search(r"<div>tiny \(\d+ of its requests were too large", view(runs))


def test_the_instructions_are_the_examples_first_probes(full):
    said = {name: full.chat.probes[n].answers[0] for name, (n, _) in show.INSTRUCTIONS.items()}
    assert said == {"The rule": "existing migration", "The aside": "semicolons"}
    assert sum(len(show.details(full, role)) for role in show.SOURCES) == len(full.chat.probes) - 2
