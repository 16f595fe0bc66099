"""An agent's own log beside a simulation of it, and where the difference comes from."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from memsim._support.errors import MemsimError
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.log import Log
from memsim.chat.tokens import Tokenizer, cached_tokenizer
from memsim.pricing.billing import bill
from memsim.pricing.gaps import Gap, LoggedRun, roughly
from memsim.pricing.price import Price, PriceLike, get_price, presets

if TYPE_CHECKING:
    import pandas as pd

LOGGED, SIMULATED = "the log says", "simulated"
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

    table: "pd.DataFrame"
    gaps: tuple[Gap, ...]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        lines = [f"{'':12}{LOGGED:>16}{SIMULATED:>16}"]
        for name, row in self.table.iterrows():
            lines.append(f"{name:12}" + "".join(f"{_shown(str(name), n):>16}" for n in row))
        for figure in dict.fromkeys(gap.figure for gap in self.gaps):
            lines += ["", f"From the simulated {figure} to the log's:"]
            for gap in (gap for gap in self.gaps if gap.figure == figure):
                size = roughly(abs(gap.amount)) if gap.fitted else abs(gap.amount)
                amount = "about " * gap.fitted + "+-"[gap.amount < 0] + _shown(figure, size)
                lines.append(f"{amount:>18}  {gap.cause}{' (fitted)' * gap.fitted}")
        return "\n".join([*lines, "", *self.notes])


def beside_log(
    chat: Conversation, price: PriceLike | None = None, tokenizer: str | Tokenizer | None = None
) -> BesideLog:
    """What a log says of its calls, beside re-sending everything. See docs/prices.md.

    The price is by default that of the model which the log names most, if it is a preset.
    """
    import pandas as pd

    if not isinstance(chat, Conversation) or (log := chat.log) is None:
        raise MemsimError("beside_log needs one agent's log, as in memsim.load(path)[0].")
    terms = _own_price(log) if price is None else get_price(price)
    run = simulate(chat, "full", tokenizer=tokenizer)
    billed = bill(run, terms or Price(0, 0), by="call")
    logged = LoggedRun(log, billed, [call.stop for call, _ in run.call_record])
    rows: dict[str, list[Any]] = {"calls": [len(log.calls), len(billed)]}
    for field, (name, column) in ROWS.items():
        is_known = terms is not None or field in ("sent", "output")
        rows[name] = [logged.total(field), billed[column].sum().item() if is_known else None]
    table = pd.DataFrame(rows.values(), list(rows), [LOGGED, SIMULATED], object)
    table.attrs.update(unit=run.unit, price=terms and terms.name)

    notes = [f"Simulated: every call re-sends everything, counted in {run.unit}."]
    if terms:
        notes.append(f"It is priced as {terms.name}, with an ideal cache. A real one also misses.")
    else:
        notes.append("The log names no model with a preset: give a price to simulate the bill.")
    gaps = logged.call_gaps()
    if not logged.usages:
        notes.append(f"This {log.source} log records no usage, so only its calls can be compared.")
    else:
        gaps += logged.sent_gaps() + (logged.dollar_gaps(terms) if terms else [])
        if terms and logged.total("dollars") is None:
            cost = _shown("dollars", logged.priced(terms))
            notes.append(f"The log gives no cost. At those prices, its own counts come to {cost}.")
        if exact := _exact_unit(chat, run.limits.tokenizer, logged):
            notes.append(
                f"The simulation gives exactly the log's {logged.total('sent'):,} {exact}."
            )
        if log.compactions:
            notes.append("The simulation makes no call to write the log's compactions.")
    return BesideLog(table, tuple(gap for gap in gaps if abs(gap.amount) > 1e-9), tuple(notes))


def _exact_unit(chat: Conversation, tokenizer: Tokenizer, logged: LoggedRun) -> str | None:
    """The unit, if any, in which the two agree. A log with only totals may be GPT-4's."""
    sent = logged.total("sent")
    if logged.bill["request"].sum() == sent:
        return tokenizer.unit
    older = None if logged.by_call else cached_tokenizer("cl100k_base")
    if older and simulate(chat, "full", tokenizer=older).calls["sent"].sum() == sent:
        return older.unit
    return None


def _own_price(log: Log) -> Price | None:
    """The preset for the log's main model, whose name may carry a provider or a date."""
    models = Counter(call.model for call in log.calls if call.model)
    name = max(models, key=models.__getitem__, default="")
    return presets().get(re.sub(r"^.*/|-\d{4}-?\d\d-?\d\d$", "", name.lower()))


def _shown(figure: str, value: float | None) -> str:
    if value is None:
        return "-"
    if figure == "dollars":
        return f"${value:,.{2 if value >= 0.1 else 4}f}"
    return f"{value:,.0f}"
