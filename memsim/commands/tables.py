"""The commands that print a table: table, list, replay and compare."""

from argparse import Namespace
from datetime import UTC, datetime
from typing import Any

from memsim._support.errors import MemsimError, whole_number
from memsim.analysis.comparison import (
    DEFAULT_BUDGETS,
    DEFAULT_MEMORIES,
    resends_everything,
    tabulate,
)
from memsim.analysis.cost import cost_rows
from memsim.analysis.reuse import LONGEST
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.tokens import get_tokenizer
from memsim.commands.inputs import agent_budgets, chats_in, is_agent, memories_of, pick, price_of
from memsim.commands.output import Row, note, remarks, rows_of, show, show_json, visible
from memsim.core.call import calls_of
from memsim.core.request import Request
from memsim.pricing import Price, beside_log, bill, caveats
from memsim.pricing.comparison import compare as compare_runs
from memsim.pricing.small_print import price_caveats

AGENT_MEMORIES = ("full", "window", "clear", "compact")
LOST = ["turn", "call", "value", "kind", "first_turn", "why"]
VALUES_KEPT = (
    "values_kept is the share of the ids, paths and numbers reused by later replies that were in "
    "the request. It misses lost instructions, and an agent might look a value up again."
)


def table(options: Namespace) -> None:
    costs = cost_rows(options.turns, options.system, options.question, options.answer)
    rows: list[Row] = [{**row, "unit": "words"} for row in costs]
    unit = [] if options.format == "table" else ["unit"]
    show(rows, ["turn", "sent", "total", "naive", *unit], options.format)
    total, naive = rows[-1]["total"], rows[-1]["naive"]
    ratio = f"In all, {total} words are sent: {total / naive:.1f} times the naive {naive}."
    remarks(
        [ratio, "naive is the running total if each turn sent only your message."], options.format
    )


def list_chats(options: Namespace) -> None:
    rows = [
        {
            "chat": number,
            "turns": len(chat.turns),
            "calls": len(calls_of(chat, options.rounds)),
            "messages": len(chat.messages),
            "probes": len(chat.probes),
            "date": _date(chat),
            "title": chat.title,
        }
        for number, chat in enumerate(chats_in(options.file), 1)
    ]
    show(rows, list(rows[0]), options.format)


def replay(options: Namespace) -> None:
    if options.ask is not None and not options.ask.strip():
        raise MemsimError("--ask needs a question.")
    if options.ask is not None and options.price is not None:
        raise MemsimError("--ask prints one request and --price bills the whole chat: give one.")
    if options.lost and (options.ask is not None or options.price is not None):
        raise MemsimError("--lost lists values in place of the turns: give no --ask or --price.")
    (memory,), price = memories_of([options.memory], options), price_of(options)
    chat, count = pick(options.file, 1 if options.chat is None else options.chat)
    budget = options.budget
    if price and budget and resends_everything(memory):
        budget = None
    run = simulate(chat, memory, budget, options.reserve, options.tokenizer, rounds=options.rounds)
    if options.chat is None and count > 1:
        note(f"this is the first of {count} chats. `memsim list` numbers them for --chat N.")
    if budget != options.budget:
        note("full is priced with no budget, because refused requests would make it look cheap.")
    if options.lost:
        _show_lost(_lost(run), LOST, options.format)
    elif options.ask is None:
        _show_run(run, price, options.by, options.format)
    else:
        _show_request(run.ask(options.ask), options.format)


def compare(options: Namespace) -> None:
    if options.lost and options.price is not None:
        raise MemsimError("--lost lists values in place of the comparison: give no --price.")
    memories, price = memories_of(options.memory or DEFAULT_MEMORIES, options), price_of(options)
    file, number = options.file, options.chat
    chats = list(chats_in(file)) if number is None else [pick(file, number)[0]]
    budgets = [whole_number("budget", n, least=1) for n in options.budget or DEFAULT_BUDGETS]
    if all(map(is_agent, chats)):
        memories = (
            memories if options.memory or options.model else memories_of(AGENT_MEMORIES, options)
        )
        budgets = budgets if options.budget else agent_budgets(chats, options.tokenizer)
    terms = chats, memories, budgets, options.reserve, options.tokenizer
    if options.lost:
        runs = rows_of(tabulate(*terms, lambda run: {"lost": _lost(run)}, options.rounds))
        lost = [run | row for run in runs for row in run["lost"]]
        _show_lost(lost, ["conversation", "memory", "budget", *LOST], options.format)
        return
    result = compare_runs(*terms, price, rounds=options.rounds)
    hidden = ["turns", "probes", "unit"]
    hidden += ["calls"] * result["calls"].equals(result["turns"])
    hidden += ["values", "values_kept"] * (not result["values"].any())
    columns = [name for name in result.columns if options.format != "table" or name not in hidden]
    show(rows_of(result), columns, options.format)

    said = [f"Sizes are in {result.attrs['unit']}. sent is the mean of a turn."]
    if result["probes"].any():
        said.append("recall means that the evidence was in the request. A model can overlook it.")
    if not result["probes"].all():
        said.append("A chat with no probes has no recall to measure.")
    if result["values"].any():
        said += [VALUES_KEPT, "--lost lists the values that were lost, and why."]
    if any(map(resends_everything, memories)):
        said.append("full has no budget, because refused requests would make it look cheap.")
    if result["overflow"].any():
        said.append(
            "overflow counts refused calls. They sent nothing, so those totals are too low."
            + " dollars prices them as if accepted." * bool(price)
        )
    if price:
        said += price_caveats(price, get_tokenizer(options.tokenizer).name)
    remarks(said, options.format)


def _show_run(run: Run, price: Price | None, by: str, form: str) -> None:
    rows, said = run.calls if by == "call" else run.turns.reset_index(), _totals(run)
    rows = rows.assign(unit=run.unit)
    if by == "call":
        brief = ["turn", "call", "sent"] + ["logged"] * bool(rows["logged"].notna().any())
    else:
        brief = (
            ["turn"] + ["calls"] * bool((rows["calls"] != 1).any()) + ["sent", "total", "left_out"]
        )
        brief += ["upkeep_read", "upkeep_written"] * bool(rows["upkeep_read"].any())
    if price:
        charges = bill(run, price, by=by)
        rows["dollars"], rows["total_dollars"] = charges[["dollars", "total"]].to_numpy().T
        brief += ["dollars", "total_dollars"]
        said += [f"The bill is ${charges['dollars'].sum():.6f}.", *caveats(run, price)]
    if form == "table" and rows["overflow"].any():
        rows["note"] = rows["overflow"].map({True: "refused: over the budget", False: ""})
        brief.append("note")
    if run.chat.log and run.limits.rounds:
        said += ["", *str(beside_log(run.chat, price, run.limits.tokenizer)).splitlines()]
    show(rows_of(rows), brief if form == "table" else list(rows.columns), form)
    remarks(said, form)


def _lost(run: Run) -> list[dict[str, Any]]:
    return rows_of(run.reused[~run.reused["kept"]])


def _show_lost(rows: list[dict[str, Any]], columns: list[str], form: str) -> None:
    show(rows, columns, form, widest=LONGEST)
    remarks([f"{len(rows)} reused value(s) were not in the request.", VALUES_KEPT], form)


def _totals(run: Run) -> list[str]:
    sums, limits = run.turns.sum(), run.limits
    budget = f"a budget of {limits.budget}" if limits.budget else "no budget"
    reserve = f", {limits.reserve} reserved" if limits.reserve else ""
    calls = f" and {sums['calls']} call(s)" if (run.turns["calls"] != 1).any() else ""
    said = [
        f'"{run.chat.title:.100}" under {run.memory.name}, with {budget}{reserve}.',
        f"Total: {sums['sent']} {run.unit} sent in {len(run.turns)} turn(s){calls}. "
        f"The questions alone come to {sums['question']}.",
    ]
    if sums["upkeep_read"]:
        read, written = sums["upkeep_read"], sums["upkeep_written"]
        said.append(f"Upkeep: the memory also read {read} and wrote {written}.")
    if refused := run.calls["overflow"].sum():
        what = "call(s)" if calls else "turn(s)"
        said.append(
            f"{refused} {what} were refused as too large. They sent nothing, so the "
            "total is not what the whole chat would cost."
        )
    return said


def _show_request(request: Request, form: str) -> None:
    if form == "json":
        show_json(request.messages)
    elif form == "csv":
        rows = [
            {"part": part, "role": message.role, "content": message.shown}
            for part, message, _ in request.entries
        ]
        show(rows, list(rows[0]), form)
    else:
        for part, message, _ in request.entries:
            # Indented, so that a line of the chat cannot pass for the start of a message.
            text = visible(message.shown).replace("\n", "\n    ")
            print(f"[{message.role}, from {part}] {text}")
    said = [f"The request has {len(request.entries)} message(s), {request.size} {request.unit}."]
    if request.overflow:
        said.append("It would be refused as too large for the budget.")
    remarks(said, form)


def _date(chat: Conversation) -> str | None:
    """The day in UTC of the first message that has a time."""
    time = next((message.time for message in chat.messages if message.time is not None), None)
    try:
        return None if time is None else datetime.fromtimestamp(time, UTC).date().isoformat()
    except (OverflowError, OSError, ValueError):
        return None
