"""Views for the lesson on agents: a turn's calls, the bills, what is lost, and the compactions."""

import math
from collections.abc import Mapping, Sequence

from memsim.analysis.agent_memories import agent_budget
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.agents import calls_chart
from memsim.charts.bill import totals_chart
from memsim.charts.style import Picture, look, spoken, with_writer
from memsim.chat.conversation import Conversation
from memsim.chat.probe import Probe
from memsim.memory.agents.compact import Compact
from memsim.memory.summary import Generation
from memsim.pricing import bill, why_no_dollars
from memsim.pricing.billing import call_sizes
from memsim.pricing.logged import money
from memsim.pricing.suited import USUAL_PRICE
from memsim.widgets.losses import count_or_unknown, sent_with_upkeep, titled
from memsim.widgets.markup import Html, card, columns, marked, paragraph, scrolling, table, unit
from memsim.widgets.screen import Shown
from memsim.widgets.view import View, choice, slider, switch

Runs = Mapping[str, Run]
PRICES = (USUAL_PRICE, "gpt-5.5")  # one of each style of cache
# The example's standing instructions: each one's probe, and the turn on which it is needed.
INSTRUCTIONS = {"The rule": (1, 7), "The aside": (0, 8)}
SOURCES = {"user": "Odile said", "tool": "a tool showed", "assistant": "the agent said"}


def replayed(chat: Conversation, memories: Sequence[str]) -> dict[str, Run]:
    """The full history, and then each memory at the budget that the app picks, by their labels."""
    budget = agent_budget(chat)
    runs = {titled(memory): simulate(chat, memory, budget) for memory in memories}
    return {titled("full"): simulate(chat, "full"), **runs}


def turn_explorer(run: Run, turn: int) -> View:
    """Step through a turn's calls: the newest part of each request, and the reply to it."""
    run.request(turn)  # refuses a turn that the run does not have
    billed = call_sizes(run)
    figure = Picture()
    before = int((billed["turn"] < turn).sum())
    stops = [made.stop for made, _ in run.call_record if made.turn == turn]

    def draw(call: int) -> list[Shown]:
        newest, reply = (run.chat.messages[stops[call - 1] + n] for n in (-1, 0))
        tools = [f"{tool.name} {tool.arguments}" for tool in reply.tool_calls]
        cards = {
            "The request ends with": (newest.role, newest.content, "tool output"),
            "The model replies": (reply.role, "\n".join([reply.content, *tools]).strip(), "full"),
        }
        shown = {
            title: scrolling([card(role, words, look(part).colour)], 150, about=str(call))
            for title, (role, words, part) in cards.items()
        }
        size = billed["request"].iloc[before + call - 1]
        title = f"Call {call} of turn {turn} sends {size:,} {unit(run)}"
        return [calls_chart(billed, title, "shared", before + call, figure), columns(shown)]

    return View(draw, call=slider(f"Call of turn {turn}", min(2, len(stops)), 1, len(stops)))


def savings(runs: Runs) -> Html:
    """What each run sends and costs, and that as a share of the first run's."""
    missing = _why_no_dollars(runs)
    prices = () if missing else PRICES
    first = next(iter(runs.values()))
    whole = _figures(first, prices)
    rows = []
    for name, run in runs.items():
        sent, *dollars = figures = _figures(run, prices)
        spelt = [count_or_unknown(sent), *map(money, dollars)]
        shares = map(_with_share, spelt, figures, whole)
        rows.append([_named(name, run), _budget(run), *shares])
    header = ["", "budget", f"{unit(first)} sent, with upkeep", *prices]
    return Html(table(header, rows) + (missing and paragraph(missing)))


def _figures(run: Run, prices: Sequence[str]) -> list[float]:
    return [sent_with_upkeep(run), *(bill(run, price)["dollars"].sum() for price in prices)]


def _with_share(spelt: str, value: float, whole: float) -> str:
    share = value / (whole or 1)
    return spelt if math.isnan(share) else f"{spelt} ({share:.0%})"


def _why_no_dollars(runs: Runs) -> str:
    return max(why_no_dollars(run.limits.tokenizer) for run in runs.values())


def bills_explorer(runs: Runs) -> View | Html:
    """Each run's whole bill, divided by charge."""
    if missing := _why_no_dollars(runs):
        return paragraph(missing)
    figure = Picture()

    def draw(price: str, caching: bool) -> Picture:
        bills = {name: bill(run, price, caching=caching) for name, run in runs.items()}
        return totals_chart(bills, "What the whole run costs", figure)

    return View(draw, price=choice("Prices", PRICES), caching=switch("Caching", True))


def cache_explorer(runs: Runs, name: str, price: str) -> View | Html:
    """How much of each request is read from the cache."""
    if missing := _why_no_dollars(runs):
        return paragraph(missing)
    figure = Picture()

    def draw(name: str, price: str) -> Picture:
        billed = bill(runs[name], price, by="call")
        share = billed["cache_read"].sum() / max(billed["request"].sum(), 1)
        title = f"{with_writer(name, runs[name].by_rules)}: {share:.0%} is read from the cache"
        return calls_chart(billed, title, "cache_read", figure=figure)

    prices = choice("Prices", list(dict.fromkeys([*PRICES, price])), price)
    return View(draw, name=choice("Memory", [*runs], name), price=prices)


def details(run: Run, role: str) -> list[Probe]:
    """The probes, less the instructions, whose answer first came from this role."""
    probes = run.chat.probes[len(INSTRUCTIONS) :]
    return [probe for probe in probes if run.chat.messages[probe.evidence[0]].role == role]


def lost(run: Run, probes: Sequence[Probe]) -> list[Probe]:
    """The probes whose answer would not be sent at the end."""
    return [probe for probe in probes if not run.explain(probe).recall]


def losses(runs: Runs) -> Html:
    """The answers that each run still sends at the end, and the reused values that it kept."""
    rows = []
    for name, run in runs.items():
        asked = [details(run, role) for role in SOURCES]
        kept = [f"{len(probes) - len(lost(run, probes))} of {len(probes)}" for probes in asked]
        rows.append([_named(name, run), _budget(run), *kept, f"{run.reused['kept'].mean():.0%}"])
    sources = (f"that {who}" for who in SOURCES.values())
    return table(["Answers still sent", "budget", *sources, "Reused details sent"], rows)


def lost_details(runs: Runs) -> Html:
    """For each run, the questions whose answers it would not send at the end."""
    shown = {}
    for name, run in runs.items():
        gone = [probe for role in SOURCES for probe in lost(run, details(run, role))]
        lines = (f"{probe.question} {probe.answers[0]}" for probe in gone)
        shown[f"{with_writer(name, run.by_rules)}: what was lost"] = paragraph(
            "\n".join(lines) or "Nothing that we ask about."
        )
    return columns(shown)


def compactions(runs: Runs) -> View:
    """Each run's summaries side by side, with the instructions marked."""
    written: dict[str, list[Generation]] = {
        name: run.state(run.memory.name).generations if isinstance(run.memory, Compact) else []
        for name, run in runs.items()
    }
    probes = next(iter(runs.values())).chat.probes[: len(INSTRUCTIONS)]
    words = [answer for probe in probes for answer in probe.answers]

    def draw(number: int) -> Html:
        shown = dict.fromkeys(runs, paragraph(f"There was no compaction {number}."))
        for name, generations in written.items():
            for summary in generations[number - 1 : number]:
                lines = (f"<div>{marked(line, words)}</div>" for line in summary.text.splitlines())
                when = (
                    f"Written during turn {summary.turn}, for {summary.folded.stop - 1} messages:"
                )
                shown[name] = Html(paragraph(when) + scrolling(lines, 230))
        titled = {with_writer(name, run.by_rules): shown[name] for name, run in runs.items()}
        return Html(f'<div style="margin-bottom:14px">{columns(titled)}</div>')

    most = max(1, *map(len, written.values()))
    return View(draw, number=slider("Compaction", most, 1, most))


def _budget(run: Run) -> str:
    return f"{run.limits.budget:,}" if run.limits.budget else "none"


def _named(name: str, run: Run) -> str:
    refused = int(run.calls["overflow"].sum())
    return with_writer(spoken(name), run.by_rules) + (
        f" ({refused} calls refused)" if refused else ""
    )
