"""Views for the lesson on agents: a turn's calls, the bills, what is lost, and the compactions."""

import math
from collections.abc import Callable, Mapping, Sequence

from memsim.analysis.agent_memories import agent_budget
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.agents import calls_chart
from memsim.charts.style import Picture, budget_note, spoken, with_writer
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import has_answer
from memsim.chat.probe import Probe
from memsim.memory.agents.compact import Compact
from memsim.memory.summary import Generation
from memsim.pricing import bill, why_no_dollars
from memsim.pricing.billing import call_sizes
from memsim.pricing.logged import money
from memsim.pricing.suited import USUAL_PRICE
from memsim.pricing.totals import in_all
from memsim.widgets.bars import Bar, bars
from memsim.widgets.charges import worked_out
from memsim.widgets.losses import count_or_unknown, sent_with_upkeep, titled
from memsim.widgets.markup import (
    Html,
    any_of,
    columns,
    fold,
    held,
    joined,
    lead,
    marked,
    paragraph,
    quiet,
    shortened,
    table,
    text,
    unit,
)
from memsim.widgets.screen import Shown
from memsim.widgets.view import View, choice, slider, switch

Runs = Mapping[str, Run]
PRICES = (USUAL_PRICE, "gpt-5.5")  # one of each style of cache
# The example's standing instructions: each one's probe, and the turn on which it is needed.
INSTRUCTIONS = {"The rule": (1, 7), "The aside": (0, 8)}
SOURCES = {"user": "Said by Odile", "tool": "Shown by a tool", "assistant": "Said by the agent"}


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
        ending = {"tool": "A tool's result", "user": "The user's message"}.get(newest.role, "")
        asks = "The model asks for a tool" if tools else "The model answers"
        both = {
            "The request ends with": _part_of(newest.content, ending, "request"),
            "The reply": _part_of("\n".join([reply.content, *tools]).strip(), asks, "reply"),
        }
        size, shared = billed[["request", "shared"]].iloc[before + call - 1]
        said = (
            f"Turn {turn} takes {len(stops)} calls. Call {call} sends {size:,} {unit(run)}, "
            f"of which {size - shared:,} are new."
        )
        chart = calls_chart(billed, "The size of each call", "shared", before + call, figure)
        return [lead(said), chart, columns(both)]

    return View(draw, call=slider(f"Call of turn {turn}", min(2, len(stops)), 1, len(stops)))


def _part_of(message: str, by: str, key: str) -> Html:
    start = shortened("\n".join(message.splitlines()[:4]), 240)
    rest = fold("Read it all", held(text(message, 10_000)), key) if start != message else ""
    return joined([held(start, by), rest])


def savings(runs: Runs) -> Html:
    """What each run sends and costs, and that as a share of the first run's."""
    missing = _why_no_dollars(runs)
    prices = () if missing else PRICES
    first = next(iter(runs.values()))
    whole = _figures(first, prices)
    rows, amounts = [], {}
    for name, run in runs.items():
        sent, *dollars = figures = _figures(run, prices)
        spelt = [count_or_unknown(sent), *map(money, dollars)]
        shares = map(_with_share, spelt, figures, whole)
        rows.append([_named(name, run), *shares])
        amounts[_named(name, run)] = figures
    header = ["", f"{unit(first).capitalize()} sent", *(f"Bill with {price}" for price in prices)]
    said = _extreme(min, {name: sent for name, (sent, *_) in amounts.items()}, "sends the least")
    if prices:
        bills = {name: figures[1] for name, figures in amounts.items()}
        said += " " + _extreme(max, bills, f"costs the most with {prices[0]}")
    terms = f"Each percentage is of the first row. Writing summaries is included. {_budgets(runs)}"
    return joined([lead(said), table(header, rows), quiet(terms), paragraph(missing)])


def _extreme(pick: Callable[..., str], amounts: Mapping[str, float], does: str) -> str:
    """A sentence that names the least or the most, unless an amount is unknown."""
    if any(map(math.isnan, amounts.values())):
        return f"Which of these {does} is unknown."
    name = pick(amounts, key=amounts.get)
    return f"{name[:1].upper()}{name[1:]} {does}."


def _figures(run: Run, prices: Sequence[str]) -> list[float]:
    return [sent_with_upkeep(run), *(bill(run, price)["dollars"].sum() for price in prices)]


def _with_share(spelt: str, value: float, whole: float) -> str:
    share = value / (whole or 1)
    return spelt if math.isnan(share) else f"{spelt} ({share:.0%})"


def _why_no_dollars(runs: Runs) -> str:
    return max(why_no_dollars(run.limits.tokenizer) for run in runs.values())


def bills_explorer(runs: Runs) -> View | Html:
    """Each run's whole bill, and the sums behind it."""
    if missing := _why_no_dollars(runs):
        return paragraph(missing)

    def draw(price: str, caching: bool) -> Html:
        bills = {_named(name, run): bill(run, price, caching=caching) for name, run in runs.items()}
        lanes = [
            Bar(name, run.memory.name, billed["dollars"].sum(skipna=False), in_all(billed))
            for (name, billed), run in zip(bills.items(), runs.values(), strict=True)
        ]
        sums = fold("Check these bills by hand", worked_out(bills))
        said = _extreme(min, {lane.name: lane.length for lane in lanes}, "has the smallest bill")
        return joined([lead(said), bars(lanes), quiet(_budgets(runs)), sums])

    return View(draw, price=choice("Prices", PRICES), caching=switch("Caching", True))


def cache_explorer(runs: Runs, name: str, price: str) -> View | Html:
    """How much of each request is read from the cache."""
    if missing := _why_no_dollars(runs):
        return paragraph(missing)
    figure = Picture()

    def draw(name: str, price: str) -> list[Shown]:
        billed = bill(runs[name], price, by="call")
        share = billed["cache_read"].sum() / max(billed["request"].sum(), 1)
        said = (
            f"{_named(name, runs[name]).capitalize()}: {share:.0%} of what is sent is discounted."
        )
        return [
            lead(said),
            calls_chart(billed, "The size of each call", "cache_read", None, figure),
        ]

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
    rows, totals = [], []
    for name, run in runs.items():
        asked = [details(run, role) for role in SOURCES]
        sent = [len(probes) - len(lost(run, probes)) for probes in asked]
        kept = [f"{count} of {len(probes)}" for count, probes in zip(sent, asked, strict=True)]
        totals.append(sum(sent))
        reused = run.reused["kept"]
        rows.append([_named(name, run), *kept, f"{reused.sum()} of {len(reused)}"])
    header = ["Memory", *SOURCES.values(), "Names and numbers that it reused"]
    which = fold("Which answers are lost", lost_details(runs))
    opening = lead(
        f"At the end, these memories still send from {min(totals)} to {max(totals)} of the "
        f"{sum(map(len, asked))} answers."
    )
    return joined([opening, table(header, rows), quiet(_budgets(runs)), which])


def lost_details(runs: Runs) -> Html:
    """For each run, the questions whose answers it would not send at the end."""
    shown = {}
    for name, run in runs.items():
        gone = [probe for role in SOURCES for probe in lost(run, details(run, role))]
        shown[f"Lost at the end: {_named(name, run)}"] = _listed(gone)
    return columns(shown)


def _listed(probes: Sequence[Probe]) -> Html:
    lines = (Html(f"{text(one.question)} <b>{text(one.answers[0])}</b>") for one in probes)
    return joined(map(paragraph, lines)) or paragraph("Nothing that we ask about.")


def compactions(runs: Runs) -> View:
    """Each run's summaries, with the instructions that they have and the details that they lack."""
    written: dict[str, list[Generation]] = {
        name: run.state(run.memory.name).generations if isinstance(run.memory, Compact) else []
        for name, run in runs.items()
    }

    def draw(number: int) -> Html:
        return joined(
            _compaction(name, runs[name], made[number - 1])
            if number <= len(made)
            else paragraph(f"{name} has no compaction {number}.")
            for name, made in written.items()
        )

    most = max(1, *map(len, written.values()))
    return View(draw, number=slider("Compaction", most, 1, most))


def _compaction(name: str, run: Run, summary: Generation) -> Html:
    chat = run.chat
    instructions = chat.probes[: len(INSTRUCTIONS)]
    kept = sum(has_answer(summary.text, probe, chat) for probe in instructions)
    words = [answer for probe in instructions for answer in probe.answers]
    lines = [
        marked(line, words) for line in summary.text.splitlines() if any_of(words).search(line)
    ]
    replaced = [
        p for role in SOURCES for p in details(run, role) if p.evidence[-1] < summary.folded.stop
    ]
    gone = [probe for probe in replaced if not has_answer(summary.text, probe, chat)]
    said = (
        f"Summary {summary.number} has {kept} of the {len(instructions)} instructions. It lacks "
        f"{len(gone)} of the {len(replaced)} other details that we check."
    )
    whole = fold(
        "Read the whole summary",
        held(joined(marked(line, words) + Html("\n") for line in summary.text.splitlines())),
        name,
    )
    both = {
        f"{_named(name, run)}, written on turn {summary.turn}": joined([*map(held, lines), whole]),
        "What was lost": _listed(gone),
    }
    return joined([lead(said), columns(both)])


def _budgets(runs: Runs) -> str:
    limits = {_named(name, run): run.limits.budget for name, run in runs.items()}
    return f"{budget_note(limits, next(iter(runs.values())).unit)}."


def _named(name: str, run: Run) -> str:
    refused = int(run.calls["overflow"].sum())
    return with_writer(spoken(name), run.by_rules) + (
        f" ({refused} of its requests were too large)" if refused else ""
    )
