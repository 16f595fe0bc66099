"""An agent's log: where its money went, and then why a simulation of it differs."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.log import CHAT
from memsim.chat.tokens import Tokenizer, cached_tokenizer
from memsim.pricing.billing import at_least
from memsim.pricing.gaps import CALLS, DOLLARS, SENT, Gap, LoggedRun, roughly
from memsim.pricing.logged import charges_of, dollars_of, known_dollars, money
from memsim.pricing.own_terms import lined_up, own_terms
from memsim.pricing.price import PriceLike, get_price
from memsim.pricing.small_print import best_case_note
from memsim.pricing.spending import spending
from memsim.pricing.unknown import why_no_dollars
from memsim.support.errors import MemsimError

LOGGED = "the log says"
SIMULATED = "simulated"
KNOWN_PART = "$ at least"  # the row under `dollars`, where those are unknown
ROWS = {  # a field of Usage: its row in the table, and its column in a bill
    "sent": ("tokens sent", "request"),
    "cache_read": ("cache reads", "cache_read"),
    "cache_write": ("cache writes", "cache_write"),
    "output": ("output", "output"),
    "dollars": ("dollars", "dollars"),
}


@dataclass(frozen=True, repr=False)
class BesideLog:
    """Print it, or read its parts. A figure's `gaps` add up to the log's less the simulated."""

    table: pd.DataFrame
    gaps: tuple[Gap, ...]
    notes: tuple[str, ...]
    spending: tuple[str, ...] = ()  # where the money went, in lines of text

    def __repr__(self) -> str:
        lines = [*self.spending, ""] if self.spending else []
        lines += [f"{'':12}{LOGGED:>16}{SIMULATED:>16}"]
        for name, row in self.table.iterrows():
            lines.append(f"{name:12}" + "".join(f"{_shown(str(name), n):>16}" for n in row))
        for figure in (f for f in self.table.index if any(g.figure == f for g in self.gaps)):
            what = "dollars to the known part of" if figure == KNOWN_PART else f"{figure} to"
            lines += ["", f"From the simulated {what} the log's:"]
            for gap in (gap for gap in self.gaps if gap.figure == figure):
                size = roughly(abs(gap.amount)) if gap.fitted else abs(gap.amount)
                amount = (
                    ("about " if gap.fitted else "") + "+-"[gap.amount < 0] + _shown(figure, size)
                )
                lines.append(f"{amount:>18}  {gap.cause}{' (fitted)' if gap.fitted else ''}")
        return "\n".join([*lines, "", *self.notes])


def beside_log(
    chat: Conversation, price: PriceLike | None = None, tokenizer: str | Tokenizer | None = None
) -> BesideLog:
    """What a log cost and why, beside re-sending everything. See docs/prices.md.

    Each call has its own model's price. `price` is for the simulation, and for a model with none.
    """
    if not isinstance(chat, Conversation) or (log := chat.log) is None:
        raise MemsimError("beside_log needs one agent's log, as in memsim.load(path)[0].")
    given = None if price is None else get_price(price)
    no_dollars = why_no_dollars(tokenizer)
    terms = None if no_dollars else given or own_terms(log)
    run = simulate(chat, "full", tokenizer=tokenizer)
    logged = lined_up(run, terms)
    billed = logged.bill
    charged = zip(log.ledger, charges_of(log, given), strict=True)
    apart = [(call, sum(charges.values())) for call, charges in charged if call.kind != CHAT]
    rows: dict[str, list[Any]] = {"calls": [len(log.calls) + len(apart), len(billed)]}
    for field, (name, column) in ROWS.items():
        is_known = terms is not None or field in ("sent", "output")
        rows[name] = [logged.total(field), billed[column].sum().item() if is_known else None]
    known = known_dollars(log, given)
    rows[DOLLARS][0] = dollars_of(log, given) if log.ledger else None
    is_partial = known > 0 and math.isnan(rows[DOLLARS][0])
    if is_partial:
        rows[KNOWN_PART] = [known, at_least(billed) if terms else None]
    compares_dollars = terms is not None and billed["dollars"].notna().all()
    table = pd.DataFrame(rows.values(), list(rows), [LOGGED, SIMULATED], object)
    table.attrs.update(unit=run.unit, price=terms and terms.name)

    notes = [f"Simulated: every call re-sends everything, counted in {run.unit}."]
    if terms:
        notes.append(f"It is priced as {terms.name}, with an ideal cache. A real one also misses.")
        notes += filter(None, [terms.unpriced, best_case_note(terms)])
    else:
        no_rate = "The log names no model with a rate: give a price to simulate the bill."
        notes.append(no_dollars or no_rate)
    if known and logged.total("dollars") is None:
        notes.append(f"Under '{LOGGED}', the dollars are the log's counts at list prices.")
    gaps = logged.call_gaps()
    for kind in dict.fromkeys(call.kind for call, _ in apart):
        these = [(1, call.usage.sent, cost) for call, cost in apart if call.kind == kind]
        for figure, amounts in zip((CALLS, SENT, DOLLARS), zip(*these, strict=True), strict=True):
            if compares_dollars or figure != DOLLARS:
                gaps.append(Gap(figure, f"{kind}, which the simulation leaves out", sum(amounts)))
    if logged.usages:
        gaps += logged.sent_gaps()
        if terms and compares_dollars and known:
            rest = known - sum(cost for _, cost in apart) - logged.priced(terms)
            gaps += logged.dollar_gaps(terms)
            gaps.append(Gap(DOLLARS, f"other prices than {terms.name}'s", rest))
        if unit := _exact_unit(chat, run.limits.tokenizer, logged):
            notes.append(f"The simulation gives exactly the log's {logged.total('sent'):,} {unit}.")
    gaps = [gap for gap in gaps if abs(gap.amount) > 1e-9]
    if is_partial:
        gaps = [gap._replace(figure=KNOWN_PART) if gap.figure == DOLLARS else gap for gap in gaps]
    return BesideLog(table, tuple(gaps), tuple(notes), tuple(spending(run, log, given)))


def _exact_unit(chat: Conversation, tokenizer: Tokenizer, logged: LoggedRun) -> str | None:
    """The unit, if any, in which the two agree. A log with only totals may be GPT-4's."""
    sent = logged.total("sent")
    if logged.bill["request"].sum() == sent:
        return tokenizer.unit
    older = None if logged.by_call else cached_tokenizer("cl100k_base")
    if older and simulate(chat, "full", tokenizer=older).calls["sent"].sum() == sent:
        return older.unit
    return None


def _shown(figure: str, value: float | None) -> str:
    if value is None:
        return "-"
    return money(value) if figure in (DOLLARS, KNOWN_PART) else f"{value:,.0f}"
