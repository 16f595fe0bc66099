"""Bills as sums that can be checked by hand."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from memsim.analysis.run import Run
from memsim.charts.style import spoken, with_writer
from memsim.pricing import bill, get_price, why_no_dollars
from memsim.pricing.billing import MILLION, priced_upkeep
from memsim.pricing.logged import money
from memsim.pricing.price import PriceLike
from memsim.pricing.totals import in_all
from memsim.widgets.markup import Html, joined, lead, paragraph, quiet, table, unit

NAMES = {
    "input": "input",
    "cache_read": "cached read",
    "cache_write": "cache write",
    "output": "output",
}


def as_a_sum(run: Run, price: PriceLike) -> Html:
    """A run's whole bill, as one line of arithmetic for each charge and each rate."""
    if missing := why_no_dollars(run.limits.tokenizer):
        return paragraph(missing)
    terms = get_price(price)
    billed = bill(run, terms, by="call")
    counts = Counter[tuple[str, float]]()
    for call in billed.to_dict("records"):
        for charge, rate in terms.rates_at(call["request"]).items():
            counts[NAMES[charge], rate] += call[charge]
    upkeep = with_writer("upkeep", run.by_rules)
    for turn in priced_upkeep(run, terms, list(billed["request"])).to_dict("records"):
        counts[f"{upkeep}, read", turn["read_rate"]] += turn["upkeep_read"]
        counts[f"{upkeep}, written", turn["written_rate"]] += turn["upkeep_written"]
    rows = []
    total = 0.0
    for (name, rate), count in (+counts).items():
        total += (dollars := count * rate / MILLION)
        rows.append([name, f"{count:,.0f} × ${rate:g} ÷ 1,000,000", f"${dollars:.9f}".rstrip("0")])
    if run.unknown_upkeep:
        rows.append(["in all", f"at least {money(total)}, with unknown upkeep", "unknown"])
    else:
        rows.append(["in all", f"about {money(total)}", f"${total:.9f}".rstrip("0")])
    about = "at least" if run.unknown_upkeep else "about"
    header = ["Charge", f"{unit(run).capitalize()} × the price of a million", "Cost"]
    return joined([lead(f"The whole chat costs {about} {money(total)}."), table(header, rows)])


def worked_out(bills: Mapping[str, pd.DataFrame]) -> Html:
    """Several bills, a row for each, with the count and the price behind each charge."""
    charges = [name for name in NAMES if any(billed[name].any() for billed in bills.values())]
    upkeep = any(billed["upkeep_dollars"].fillna(1).any() for billed in bills.values())
    rows = [
        [
            spoken(name),
            *(_product(billed, charge) for charge in charges),
            *[money(billed["upkeep_dollars"].sum(skipna=False))] * upkeep,
            in_all(billed),
        ]
        for name, billed in bills.items()
    ]
    header = ["", *(NAMES[name].capitalize() for name in charges), *["Upkeep"] * upkeep, "In all"]
    counted_in = next(iter(bills.values())).attrs["unit"].split()[-1]
    how = f"Each sum starts with a number of {counted_in}."
    return joined([table(header, rows), quiet(how)])


def _product(billed: pd.DataFrame, charge: str) -> str:
    """Where long requests have a price of their own, the price here is the average."""
    count, dollars = billed[charge].sum(), billed[f"{charge}_dollars"].sum(skipna=False)
    if not count or pd.isna(dollars):
        return f"{count:,.0f}"
    return f"{count:,.0f} at ${dollars * MILLION / count:.4g} a million = {money(dollars)}"
