"""The one change that would have saved an agent most, and that its figures agree everywhere."""

import json
import re
import shlex
from dataclasses import replace

import pytest
from lesson_runner import cells_of
from test_own_chats import conclusions, figures, plain, words

import memsim
from memsim.analysis.agent_memories import AGENT_MEMORIES, acts_at, agent_budget, is_an_agents
from memsim.chat.log import Log, LoggedCall, LoggedCompaction
from memsim.memory.agents.rounds import calls_of
from memsim.pricing.comparison import COARSE
from memsim.pricing.logged import money
from memsim.pricing.saving import Replay, Sweep
from memsim.support.paths import bundled
from memsim.widgets.agents import replayed
from memsim.widgets.losses import titled
from memsim.widgets.own_chats import OwnChats

AGENT = memsim.example("agent")
needs_dollars = pytest.mark.skipif(memsim.get_tokenizer().fell_back, reason="no vocabulary")


def replay(dollars, lost=0, refused=0, coarse=None):
    costs = {"dollars": dollars, COARSE: coarse or dollars}
    return Replay("compact", 8000, 6000, costs, refused, 100, ["id"] * lost)


def test_the_best_change_fits_every_request_and_keeps_and_saves_enough():
    good, lossy = replay(6, lost=10), replay(2, lost=11)
    found = Sweep(replay(10), [replay(1, refused=1), lossy, replay(3, coarse=12), good, replay(7)])
    assert found.best() is good and found.best(least_kept=0) is lossy
    assert Sweep(replay(10), [replay(9.6)]).best() is None
    assert Sweep(replay(10, lost=20), [lossy]).best() is lossy  # the agent already loses more
    assert Sweep(replay(float("nan")), [good]).best() is None


@pytest.mark.parametrize("memory", AGENT_MEMORIES)
def test_a_memory_first_cuts_at_the_size_that_the_advice_gives(memory):
    whole = memsim.simulate(AGENT, tokenizer="words").calls["sent"]
    run = memsim.simulate(AGENT, memory, 8000, tokenizer="words")
    first_cut = (run.calls["sent"] != whole).idxmax()
    assert whole[first_cut - 1] <= acts_at(memory, run) < whole[first_cut]


def test_a_products_export_with_a_web_search_is_no_agents():
    assert is_an_agents(AGENT) and not is_an_agents(replace(AGENT, product="ChatGPT"))


@needs_dollars
def test_an_agent_that_compacted_is_not_compared_with_the_full_history():
    places = [call.stop for call in calls_of(AGENT)]
    log = Log("pi", tuple(map(LoggedCall, places)), (LoggedCompaction(places[45]),))
    said = plain(words(OwnChats(replace(AGENT, log=log))))
    size = int(re.search(r"a replay that compacts at about ([\d,]+)", said)[1].replace(",", ""))
    largest = memsim.simulate(AGENT).calls["sent"].max()
    assert "has compacted already" in said and 0.45 * largest < size < 0.75 * largest


@needs_dollars
def test_lesson_12_and_the_box_agree_on_the_example():
    app = OwnChats("agent")
    runs = replayed(AGENT, [*AGENT_MEMORIES, "model_compact"])
    bills = {name: money(memsim.bill(run, app.price).dollars.sum()) for name, run in runs.items()}
    assert figures(app) == bills and app.budget == agent_budget(AGENT)


@needs_dollars
@pytest.mark.slow
def test_what_the_app_says_of_real_logs(shared):
    spent, cache, change, _ = conclusions(OwnChats(shared / "agent_logs/pi_coding.jsonl"))
    assert "$30.33, and 53% of that went on cache writes" in spent and "$14.21" in cache
    assert "compact at about 60,000 tokens" in change
    assert "Keep the memory" in conclusions(OwnChats(shared / "agent_logs/tau_airline.json"))[-2]
    assert "too short" in conclusions(OwnChats(shared / "log_inputs/claude_hour_cache.jsonl"))[-2]


@needs_dollars
@pytest.mark.slow
def test_lesson_12s_table_is_what_the_app_and_the_command_give(shared, cli):
    log = shared / "agent_logs/pi_coding.jsonl"
    lesson = "\n".join(cell.source for cell in cells_of(bundled("notebooks") / "12_agents.ipynb"))
    guide = (bundled("docs") / "figures.md").read_text(encoding="utf-8")
    row = (
        r"(?m)^\| ([A-Z][^|]*?)(?:, with no budget)? \|(?: `.*` \|)? (\d+\.\d\d) \| (\d+\.\d\d) \|$"
    )
    table = {name.lower(): dollars for name, *dollars in re.findall(row, lesson)}
    in_guide = re.findall(row, guide.partition("## An agent's log")[2].partition("\n## ")[0])
    header = re.search(r"\| Memory \|.* of ([\d,]+) \|.* of ([\d,]+) \|", lesson)
    command = shlex.split(re.search(r"memsim (compare pi_coding.jsonl .*)", guide)[1])
    printed = json.loads(cli(command[0], log, *command[2:], "--format", "json").out)
    app = OwnChats(log)
    assert len(table) == 5 and len(in_guide) == 6
    for column, budget in enumerate(int(each.replace(",", "")) for each in header.groups()):
        rows = (one for one in printed if one["budget"] in (None, budget))
        by_command = {titled(one["memory"]): money(one["dollars"]) for one in rows}
        assert by_command.items() <= figures(app.set(budget=budget)).items()
        assert {name.lower(): f"${each[column]}" for name, *each in in_guide} == by_command
        assert all(f"${each[column]}" == by_command[name] for name, each in table.items())
