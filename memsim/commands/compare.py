"""`memsim compare`: a row for each chat, memory and budget, and then what to choose."""

import math
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import pandas as pd

from memsim.analysis import comparison
from memsim.analysis.comparison import DEFAULT_BUDGETS, DEFAULT_MEMORIES, resends_everything
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.tokens import get_tokenizer
from memsim.commands.inputs import agent_budgets, chats_in, is_agent, memories_of, pick, price_of
from memsim.commands.output import remarks, rows_of, show
from memsim.commands.tables import LOST, VALUES_KEPT, lost_values, show_lost
from memsim.commands.verdict import decide
from memsim.core.memory import Memory
from memsim.memory.hybrid import as_memory
from memsim.memory.labels import label_of
from memsim.pricing.comparison import COARSE, priced_table
from memsim.pricing.logged import dollars_of, known_dollars, money, money_or_bound, without_rate
from memsim.pricing.own_terms import OWN, own_terms, with_hidden_prompt
from memsim.pricing.price import COARSE_STEP, Price
from memsim.pricing.small_print import hidden_note, price_caveats
from memsim.pricing.unknown import AT_LEAST, why_no_dollars
from memsim.support.errors import MemsimError, whole_number

AGENT_MEMORIES = ("full", "window", "clear", "compact")


def compare(options: Namespace) -> None:
    if options.lost and options.price is not None:
        raise MemsimError("--lost lists values in place of the comparison: give no --price.")
    memories = _labelled(options.memory or DEFAULT_MEMORIES, options)
    price = price_of(options)
    extra = getattr(options, "extra", None)
    chats = list(chats_in(options)) if options.chat is None else [pick(options)[0]]
    given = [whole_number("budget", n, least=1) for n in options.budget or ()]
    budgets = given or [budget + (extra or 0) for budget in DEFAULT_BUDGETS]
    if all(map(is_agent, chats)):
        if not (options.memory or options.model):
            memories = _labelled(AGENT_MEMORIES, options)
        budgets = given or _roomy_budgets(chats, options, extra or 0)
    terms = budgets, options.reserve, options.tokenizer
    if options.lost:
        more = lambda run: {"lost": lost_values(run)}, options.rounds, extra or 0
        runs = rows_of(comparison.tabulate(chats, memories, *terms, *more))
        lost = [run | row for run in runs for row in run["lost"]]
        show_lost(lost, ["conversation", "memory", "budget", "written_by", *LOST], options.format)
        return
    prices = [price] if price else [own for c in chats if c.log and (own := own_terms(c.log))]
    no_dollars = why_no_dollars(options.tokenizer) if prices else ""
    prices = [] if no_dollars else prices

    def table(memories: Any) -> pd.DataFrame:
        at = price or (OWN if prices else None)
        return priced_table(chats, memories, *terms, at, options.rounds, extra)

    result = table(memories)
    hidden = ["turns", "probes", "unit", "hidden"]
    if result["calls"].equals(result["turns"]):
        hidden.append("calls")
    if not result["values"].any():
        hidden += ["values", "values_kept"]
    columns = [name for name in result.columns if options.format != "table" or name not in hidden]
    show(rows_of(result), columns, options.format)
    said = [*_meanings(result), *_terms(result, chats, prices, options), no_dollars]
    remarks(filter(None, said), options.format)
    full = result[result["memory"] == "full"]
    with redirect_stdout(sys.stdout if options.format == "table" else sys.stderr):
        decide(result, full if len(full) else table("full"))


def _labelled(names: Sequence[str], options: Namespace) -> dict[str, Memory]:
    """Each memory under the name that was typed, whether or not a model writes for it."""
    labels = comparison.distinct(label_of(as_memory(name)) for name in names)
    return dict(zip(labels, memories_of(names, options), strict=True))


def _roomy_budgets(chats: list[Conversation], options: Namespace, extra: int) -> list[int]:
    """The usual budgets for agents, raised where they would get a call refused."""
    reserve = options.reserve
    tokenizer = options.tokenizer
    rounds = options.rounds
    names = options.memory or AGENT_MEMORIES  # by name, so that this calls no model
    runs = [
        partial(simulate, chat, m, reserve=reserve, tokenizer=tokenizer, extra=extra, rounds=rounds)
        for chat in chats
        for m in names
        if not resends_everything(m)
    ]
    small, large = agent_budgets(chats, tokenizer)
    least = comparison.refusing_none(runs, small + extra)
    return [least, comparison.refusing_none(runs, least + large - small)]


def _meanings(result: pd.DataFrame) -> list[str]:
    said = [f"Sizes are in {result.attrs['unit']}. sent is the mean of a turn."]
    if result["probes"].any():
        said.append("recall means that the evidence was in the request. A model can overlook it.")
    if not result["probes"].all():
        said.append(comparison.NO_RECALL)
    if result["values"].any():
        said += [VALUES_KEPT, "--lost lists the values that were lost, and why."]
    if result["budget"].isna().any():
        said.append("full has no budget, because refused requests would make it look cheap.")
    if result["overflow"].any():
        said.append("overflow counts refused calls. Sizes and dollars count them as if accepted.")
    if AT_LEAST in result:
        said.append(f"Where dollars are unknown, {AT_LEAST} is only the part that is known.")
    if COARSE in result:
        said.append(f"{COARSE} is the bill if the cache matches every {COARSE_STEP:,} tokens.")
    return said


def _terms(
    result: pd.DataFrame, chats: list[Conversation], prices: Sequence[Price], options: Namespace
) -> list[str]:
    """What the dollars rest on, and what they leave out."""
    tokenizer = get_tokenizer(options.tokenizer)
    said = [line for price in prices for line in price_caveats(price, tokenizer.name)]
    logs = [(chat, chat.log) for chat in chats if chat.log and chat.log.billed]
    real = sum(dollars_of(log) for _, log in logs)
    if math.isnan(real):
        bound = money_or_bound(real, sum(known_dollars(log) for _, log in logs))
        said.append(f"These are replays. By the logs, the cost of the real calls is {bound}.")
    elif real:
        said.append(f"These are replays. By the logs, the real calls came to {money(real)}.")
    if options.price in (None, OWN):
        unpriced = [call for _, log in logs if not own_terms(log) for call in log.ledger]
        if unpriced:
            said.append(f"{without_rate(unpriced)}: give --price to price it.")
        estimates = list(filter(None, result.get("hidden", ())))
        said += [hidden_note(estimates) + " --extra replaces it."] if estimates else []
    elif logs and getattr(options, "extra", None) is None:
        size = with_hidden_prompt(
            prices[0], simulate(logs[0][0], tokenizer=tokenizer)
        ).hidden_prompt
        said.append(f"--extra {size} would add our estimate of {logs[0][0].title}'s hidden prompt.")
    return list(dict.fromkeys(said))
