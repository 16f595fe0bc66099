"""`memsim list` and `memsim replay`."""

import math
from argparse import Namespace
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from memsim.analysis.comparison import resends_everything
from memsim.analysis.reuse import LONGEST
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.log import Log
from memsim.commands.inputs import chats_in, memories_of, pick, price_of
from memsim.commands.output import Row, note, remarks, rows_of, show, show_json, visible
from memsim.core.request import Request
from memsim.memory.agents.rounds import calls_of
from memsim.pricing import Price, beside_log, bill, caveats
from memsim.pricing.logged import dollars_of, known_dollars, money, money_or_bound
from memsim.pricing.price import COARSE_STEP
from memsim.pricing.spending import sources
from memsim.pricing.unknown import AT_LEAST
from memsim.support.errors import MemsimError

LOST = ["turn", "call", "value", "kind", "first_turn", "why"]
VALUES_KEPT = (
    "values_kept is the share of the ids, paths and numbers reused by later replies that were in "
    "the request. It misses lost instructions, and an agent might look a value up again."
)


def list_chats(options: Namespace) -> None:
    rows: list[Row] = []
    logs: list[Log] = []
    said: list[str] = []
    chats = chats_in(options) if options.chat is None else [pick(options)[0]]
    for number, chat in enumerate(chats, options.chat or 1):
        row = {
            "chat": number,
            "turns": len(chat.turns),
            "calls": len(calls_of(chat, options.rounds)),
            "messages": len(chat.messages),
            "probes": len(chat.probes),
            "date": _date(chat),
            "title": chat.title,
            **_logged_cost(chat.log or Log("")),
        }
        rows.append(row)
        logs += [chat.log] if chat.log and chat.log.ledger else []
        said += sources(chat.log or Log(""))
    if not logs:
        show(rows, [name for name in rows[0] if name not in ("dollars", AT_LEAST)], options.format)
        return
    is_known = all(row["dollars"] is not None for row in rows)
    show(rows, [name for name in rows[0] if name != AT_LEAST or not is_known], options.format)
    known = sum(map(known_dollars, logs))
    total = f"{len(logs):,} log(s) cost {money(known)} in all."
    if not is_known:
        total = f"The cost of {len(rows):,} chat(s) in all is {money_or_bound(math.nan, known)}."
    remarks([total, *dict.fromkeys(said)], options.format)


def _logged_cost(log: Log) -> Row:
    dollars = dollars_of(log)
    return {"dollars": None if math.isnan(dollars) else dollars, AT_LEAST: known_dollars(log)}


def replay(options: Namespace) -> None:
    if options.ask is not None and not options.ask.strip():
        raise MemsimError("--ask needs a question.")
    if options.ask is not None and options.price is not None:
        raise MemsimError("--ask prints one request and --price bills the whole chat: give one.")
    if options.lost and (options.ask is not None or options.price is not None):
        raise MemsimError("--lost lists values in place of the turns: give no --ask or --price.")
    (memory,) = memories_of([options.memory], options)
    price = price_of(options)
    chat, count = pick(options)
    budget = options.budget
    if price and budget and resends_everything(memory):
        budget = None
    more = {"rounds": options.rounds, "extra": getattr(options, "extra", None) or 0}
    run = simulate(chat, memory, budget, options.reserve, options.tokenizer, **more)
    if options.chat is None and count > 1:
        note(f"this is the first of {count} chats. `memsim list` numbers them for --chat N.")
    if budget != options.budget:
        note("full is priced with no budget, because refused requests would make it look cheap.")
    if options.lost:
        show_lost(lost_values(run), LOST, options.format)
        remarks([f"The memory is {run.label()}."], options.format)
    elif options.ask is None:
        _show_run(run, price, options.by, options.format)
    else:
        _show_request(run, run.ask(options.ask), options.format)


def _show_run(run: Run, price: Price | None, by: str, form: str) -> None:
    rows = run.calls if by == "call" else run.turns.reset_index()
    said = _totals(run)
    rows = rows.assign(unit=run.unit, written_by="rules" if run.by_rules else "")
    if by == "call":
        brief = ["turn", "call", "sent"] + (["logged"] if rows["logged"].notna().any() else [])
    else:
        brief = (
            ["turn"]
            + (["calls"] if (rows["calls"] != 1).any() else [])
            + ["sent", "total", "left_out"]
        )
        if rows["upkeep_read"].any():
            brief += ["upkeep_read", "upkeep_written"]
    if price:
        charges = bill(run, price, by=by)
        rows["dollars"], rows["total_dollars"] = charges[["dollars", "total"]].to_numpy().T
        brief += ["dollars", "total_dollars"]
        said += [_the_bill(run, price, charges["dollars"].sum()), *caveats(run, price)]
    if form == "table" and rows["overflow"].any():
        rows["note"] = rows["overflow"].map({True: "refused: over the budget", False: ""})
        brief.append("note")
    if run.chat.log and run.limits.rounds:
        report = beside_log(run.chat, price, run.limits.tokenizer)
        remarks([*report.spending, ""], form)
        said += ["", *str(replace(report, spending=())).splitlines()]
    show(rows_of(rows), brief if form == "table" else list(rows.columns), form)
    remarks(said, form)


def _the_bill(run: Run, price: Price, dollars: float) -> str:
    if not price.is_best_case:
        return f"The bill is ${dollars:.6f}."
    coarse = bill(run, price.coarse())["dollars"].sum()
    return (
        f"The bill is ${dollars:.6f} at best, and ${coarse:.6f} if the cache "
        f"matches every {COARSE_STEP:,} tokens."
    )


def lost_values(run: Run) -> list[dict[str, Any]]:
    return rows_of(run.reused[~run.reused["kept"]])


def show_lost(rows: list[dict[str, Any]], columns: list[str], form: str) -> None:
    show(rows, columns, form, widest=LONGEST)
    remarks([f"{len(rows)} reused value(s) were not in the request.", VALUES_KEPT], form)


def _totals(run: Run) -> list[str]:
    sums = run.turns.sum()
    limits = run.limits
    budget = f"a budget of {limits.budget}" if limits.budget else "no budget"
    reserve = f", {limits.reserve} reserved" if limits.reserve else ""
    calls = f" and {sums['calls']} call(s)" if (run.turns["calls"] != 1).any() else ""
    said = [
        f'"{run.chat.title:.100}" under {run.label()}, with {budget}{reserve}.',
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


def _show_request(run: Run, request: Request, form: str) -> None:
    if form == "json":
        show_json(request.messages)
    elif form == "csv":
        rows = [
            {
                "part": part,
                "role": message.role,
                "content": message.shown,
                "written_by": "rules" if _is_by_rules(run, part, place) else "",
            }
            for part, message, place in request.entries
        ]
        show(rows, list(rows[0]), form)
    else:
        for part, message, place in request.entries:
            source = run.label(part) if _is_by_rules(run, part, place) else part
            # Indented, so that a line of the chat cannot pass for the start of a message.
            text = visible(message.shown).replace("\n", "\n    ")
            print(f"[{message.role}, from {source}] {text}")
    said = [f"The request has {len(request.entries)} message(s), {request.size} {request.unit}."]
    if request.overflow:
        said.append("It would be refused as too large for the budget.")
    remarks(said, form)


def _is_by_rules(run: Run, part: str, place: int | None) -> bool:
    """A message with a place is the chat's own, even if a summary sends it."""
    return place is None and part in run.by_rules


def _date(chat: Conversation) -> str | None:
    """The day in UTC of the first message that has a time, unless the dates are unclear."""
    if chat.unclear_times:
        return None
    time = next((message.time for message in chat.messages if message.time is not None), None)
    try:
        return None if time is None else datetime.fromtimestamp(time, UTC).date().isoformat()
    except (OverflowError, OSError, ValueError):
        return None
