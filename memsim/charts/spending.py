"""Where the money in an agent's log went."""

from collections.abc import Mapping

from memsim.charts.bill import CHARGES
from memsim.charts.style import GREY, Ax, Picture, describe, finish, label, panels
from memsim.charts.theme import theme_of
from memsim.pricing.logged import money

SPENT_ON = {
    "cache_write": "cache writes",
    "cache_read": "cache reads",
    "input": "ordinary input",
    "output": "the model's replies",
}


def spending_chart(charges: Mapping[str, float], *, ax: Ax | None = None) -> Picture | Ax:
    """A bar for each charge, as `memsim.pricing.spending.by_charge` gives them."""
    height = 1.1 + 0.3 * len(charges)
    figure, (axes,) = panels(None, ax=ax, width=6.2, height=height, left=1.7, bottom=0.6)
    theme = theme_of(axes)
    colours = {
        column.removesuffix("_dollars"): colour for column, (_, colour, _) in CHARGES.items()
    }
    for place, (charge, dollars) in enumerate(charges.items()):
        axes.barh(place, dollars, color=theme.visible(colours.get(charge, GREY)))
        figures = label(f"{money(dollars)} ({dollars / sum(charges.values()):.0%})")
        axes.text(dollars, place, f" {figures}", va="center", size=theme.text, color=theme.ink)
    axes.set_yticks(range(len(charges)), [SPENT_ON.get(charge, "other") for charge in charges])
    axes.set_ylim(len(charges) - 0.4, -0.6)
    axes.set_xlim(0, 1.45 * max(charges.values(), default=1))
    axes.locator_params(axis="x", integer=False, nbins=4)
    axes.grid(False, axis="y")
    describe(axes, "Where the money went", "dollars, by the log's own figures", "")
    return finish(figure, ax, columns=0)
