"""The commands that print a table: table, list, replay and compare."""

import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import memsim
from memsim._support.errors import MemsimError, whole_number
from memsim.analysis.comparison import DEFAULT_BUDGETS, DEFAULT_MEMORIES, resends_everything
from memsim.analysis.cost import cost_rows
from memsim.analysis.run import Run
from memsim.chat.conversation import Conversation
from memsim.commands.output import Row, note, remarks, rows_of, show, show_json, visible
from memsim.core.hybrid import Hybrid, as_memory
from memsim.core.memory import Memory
from memsim.core.request import Request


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
            "messages": len(chat.messages),
            "probes": len(chat.probes),
            "date": _date(chat),
            "title": chat.title,
        }
        for number, chat in enumerate(_chats(options.file), 1)
    ]
    show(rows, list(rows[0]), options.format)


def replay(options: Namespace) -> None:
    if options.ask is not None and not options.ask.strip():
        raise MemsimError("--ask needs a question.")
    if options.ask is not None and options.price is not None:
        raise MemsimError("--ask prints one request and --price bills the whole chat: give one.")
    (memory,), price = _memories([options.memory], options), _price(options)
    chat, count = _pick(options.file, 1 if options.chat is None else options.chat)
    budget = options.budget
    if price and budget and resends_everything(memory):
        budget = None
    run = memsim.simulate(chat, memory, budget, options.reserve, options.tokenizer)
    if options.chat is None and count > 1:
        note(f"this is the first of {count} chats. `memsim list` numbers them for --chat N.")
    if budget != options.budget:
        note("full is priced with no budget, because refused requests would make it look cheap.")
    if options.ask is None:
        _show_turns(run, price, options.format)
    else:
        _show_request(run.ask(options.ask), options.format)


def compare(options: Namespace) -> None:
    memories, price = _memories(options.memory or DEFAULT_MEMORIES, options), _price(options)
    file, number = options.file, options.chat
    chats = list(_chats(file)) if number is None else [_pick(file, number)[0]]
    budgets = [whole_number("budget", n, least=1) for n in options.budget or DEFAULT_BUDGETS]
    result = memsim.compare(chats, memories, budgets, options.reserve, options.tokenizer, price)
    columns = list(result.columns)
    if options.format == "table":
        columns = [name for name in columns if name not in ("turns", "probes", "unit")]
    show(rows_of(result), columns, options.format)

    said = [f"Sizes are in {result.attrs['unit']}. sent is the mean of a turn."]
    if result["probes"].any():
        said.append("recall means that the evidence was in the request. A model can overlook it.")
    if not result["probes"].all():
        said.append("A chat with no probes has no recall to measure.")
    if any(map(resends_everything, memories)):
        said.append("full has no budget, because refused requests would make it look cheap.")
    if result["overflow"].any():
        said.append(
            "overflow counts refused turns. They sent nothing, so those totals are too low."
        )
    if price:
        from memsim.pricing.small_print import price_caveats

        said += price_caveats(price, memsim.get_tokenizer(options.tokenizer).name)
    remarks(said, options.format)


def _show_turns(run: Run, price: "memsim.Price | None", form: str) -> None:
    turns, said = run.turns.assign(unit=run.unit), _totals(run)
    brief = ["turn", "sent", "total", "left_out"]
    if turns["upkeep_read"].any():
        brief += ["upkeep_read", "upkeep_written"]
    if price:
        from memsim.pricing import bill, caveats

        charges = bill(run, price)
        turns = turns.assign(dollars=charges["dollars"], total_dollars=charges["total"])
        brief += ["dollars", "total_dollars"]
        said += [f"The bill is ${charges['dollars'].sum():.6f}.", *caveats(run, price)]
    if form == "table" and turns["overflow"].any():
        turns["note"] = turns["overflow"].map({True: "refused: over the budget", False: ""})
        brief.append("note")
    show(rows_of(turns.reset_index()), brief if form == "table" else ["turn", *turns], form)
    remarks(said, form)


def _totals(run: Run) -> list[str]:
    sums, limits = run.turns.sum(), run.limits
    budget = f"a budget of {limits.budget}" if limits.budget else "no budget"
    reserve = f", {limits.reserve} reserved" if limits.reserve else ""
    said = [
        f'"{run.chat.title:.100}" under {run.memory.name}, with {budget}{reserve}.',
        f"Total: {sums['sent']} {run.unit} sent in {len(run.turns)} turn(s). "
        f"The questions alone come to {sums['question']}.",
    ]
    if sums["upkeep_read"]:
        read, written = sums["upkeep_read"], sums["upkeep_written"]
        said.append(f"Upkeep: the memory also read {read} and wrote {written}.")
    if sums["overflow"]:
        said.append(
            f"{sums['overflow']} turn(s) were refused as too large. They sent nothing, so the "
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


def _chats(file: str) -> Iterator[Conversation]:
    """The example of that name, unless a file has it; else a file's chats, one at a time."""
    is_file = os.path.isfile(file)  # noqa: PTH113 (pathlib raises on an overlong name)
    if file.strip().casefold() in memsim.EXAMPLES and not is_file:
        yield memsim.example(file)
        return
    if file.isalnum() and not os.path.lexists(file):
        examples = ", ".join(memsim.EXAMPLES)
        raise MemsimError(f"There is no file or example {file!r:.60}. The examples: {examples}.")
    from memsim.readers import iter_chats

    notices: list[str] = []
    yield from iter_chats(file, notices)
    for notice in notices:
        note(notice)


def _pick(file: str, number: int) -> tuple[Conversation, int]:
    """The chat with that number, and how many there are."""
    whole_number("--chat", number, least=1)
    picked, count = None, 0
    for count, chat in enumerate(_chats(file), 1):
        if count == number:
            picked = chat
    if picked is None:
        raise MemsimError(f"There is no chat {number}: the last is {count}. See `memsim list`.")
    return picked, count


def _memories(names: Sequence[str], options: Namespace) -> list[Memory]:
    memories = [as_memory(name) for name in names]
    settings = ("base_url", "max_calls", "timeout", "max_tokens")
    given = {name: value for name in settings if (value := getattr(options, name)) is not None}
    if options.model is None:
        if given:
            raise MemsimError("--base-url, --max-calls, --timeout and --max-tokens need --model.")
        return memories
    parts = [part for memory in memories for part, _ in Hybrid(memory).parts]
    if not any(isinstance(part, memsim.Summary | memsim.Facts) for part in parts):
        raise MemsimError("--model summarises and extracts, so it needs --memory summary or facts.")
    model = memsim.Model(options.model, **given)
    return [model.memory(memory) for memory in memories]


def _price(options: Namespace) -> "memsim.Price | None":
    if options.price is None:
        return None
    from memsim.pricing import get_price

    return get_price(options.price)


def _date(chat: Conversation) -> str | None:
    """The day in UTC of the first message that has a time."""
    time = next((message.time for message in chat.messages if message.time is not None), None)
    try:
        return None if time is None else datetime.fromtimestamp(time, UTC).date().isoformat()
    except (OverflowError, OSError, ValueError):
        return None
