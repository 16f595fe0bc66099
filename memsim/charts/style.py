"""What all charts share: each mechanism's look and name, and the first and last steps."""

import re
import zlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from memsim.charts.fitting import fit
from memsim.charts.fonts import drawable
from memsim.charts.given import given_axes
from memsim.charts.picture import Picture as Picture
from memsim.charts.theme import setting, theme_of
from memsim.support.errors import MemsimError

Ax = TypeVar("Ax")  # what a chart is given as `ax`, and so returns: one axes, or several
WIDTH = 9.0  # inches, which fits a notebook on a 1280x720 screen
# These three are for the default style. `theme_of(axes)` has them for the user's.
FONT = 11
INK = "#222222"
GREY = "#767676"
TOKENIZER = re.compile(r"\b(gpt2|\w+k_[a-z]+) (?=tokens)")


class Look(NamedTuple):
    colour: str
    marker: str
    dash: Any


# The colours are from Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
LOOKS = {
    "system": Look("#999999", "h", "-"),
    "extra": Look("#BBBBBB", "H", ":"),
    "full": Look("#8C613C", "p", "-"),
    "window": Look("#0072B2", "s", "--"),
    "restart": Look("#56B4E9", "<", (0, (1, 1))),
    "summary": Look("#E69F00", "D", "-."),
    "model_summary": Look("#994F00", "d", (0, (7, 2))),
    "facts": Look("#009E73", "^", (0, (5, 1))),
    "model_facts": Look("#225555", "v", (0, (3, 1))),
    "search": Look("#CC79A7", "o", (0, (3, 1, 1, 1, 1, 1))),
    "semantic": Look("#D55E00", "P", (0, (2, 2))),
    "tuned": Look("#332288", "*", (0, (6, 2, 1, 2))),
    "clear": Look("#117733", ">", (0, (4, 2))),
    "compact": Look("#AA3377", "X", (0, (6, 1, 1, 1))),
    "tool output": Look("#6699CC", "H", (0, (1, 2))),
    "question": Look("#DDCC77", "8", ":"),
}
# A layer of an account's request looks like the mechanism that it is made of.
LOOKS |= {
    "rules": LOOKS["system"],
    "instructions": LOOKS["summary"],
    "saved memories": LOOKS["facts"],
    "past chats": LOOKS["search"],
    "files": LOOKS["full"],
    "current chat": LOOKS["window"],
}
OTHERS = [
    Look("#882255", "v", "-"),
    Look("#44AA99", ">", "--"),
    Look("#999933", "X", "-."),
    Look("#AA4499", "d", ":"),
]
# On screen, for the names that mean nothing to a newcomer, or the wrong thing.
_SPOKEN = {
    "system": "system prompt",
    "question": "new message",
    "extra": "tool definitions",
    "full": "full history",
    "semantic": "search by meaning",
    "tuned": "tuned search",
    "model_summary": "summary (large model)",
    "model_facts": "facts (large model)",
    "clear": "clearing",
    "clear (in_steps)": "clearing in batches",
    "window (drop=0.5)": "window, dropping half",
    "compact": "compaction",
    "model_compact": "compaction (large model)",
    "rules": "system prompt",
    "instructions": "custom instructions",
}
_OLDER_COUNTS = {"cl100k_base": "2023", "gpt2": "2019"}


def spoken(name: str) -> str:
    return _SPOKEN.get(name, name)


def with_writer(name: str, by_rules: object) -> str:
    """A label that the user may have chosen, saying so if rules wrote the summaries or facts."""
    return f"{name} (rules)" if by_rules and "rules" not in name else name


def counted_as(unit: str) -> str:
    """Small print for a unit, unless it is the usual one."""
    name = unit.removesuffix(" tokens")
    if name in _OLDER_COUNTS:
        return f"Counted as OpenAI's models of {_OLDER_COUNTS[name]} did"
    return "" if name == "o200k_base" else f"Counted in {unit}"


def look(name: str) -> Look:
    """How a mechanism is drawn. Any other name gets a look of its own, always the same."""
    return LOOKS.get(name) or OTHERS[zlib.crc32(name.encode()) % len(OTHERS)]


def looks(names: list[str]) -> list[Look]:
    """The looks for several series on one chart, with no two alike while there are spares."""
    chosen: list[Look] = []
    for name in names:
        spare = (other for other in [look(name), *OTHERS] if other not in chosen)
        chosen.append(next(spare, look(name)))
    return chosen


def in_order(names: Iterable[str]) -> list[str]:
    """Parts in one fixed order, so that a stack or a legend holds still as a slider moves."""
    known = list(LOOKS)
    return sorted(names, key=lambda name: known.index(name) if name in LOOKS else len(known))


def label(text: str, longest: int = 60) -> str:
    """A user's text as a chart label: on one line, shortened, and with `$` as a dollar sign."""
    text = " ".join(text.split())
    if len(text) > longest:
        text = text[: longest - 1].rstrip() + "…"
    # A legend skips a label that starts with "_", so put a space of no width before it.
    return ("\u200b" if text.startswith("_") else "") + drawable(text).replace("$", r"\$")


def budget_note(budgets: Mapping[str, int | None], unit: str) -> str:
    """Small print that gives the budget of each series, which is named only where they differ."""
    named: dict[int | None, list[str]] = {}
    for name, budget in budgets.items():
        named.setdefault(budget, []).append(name)
    unlimited = named.pop(None, [])
    if not named:
        return "Budget: no limit" if unlimited else ""
    said = [
        f"{budget:,} {unit.split()[-1]}" + (f" for {listed(names)}" if len(named) > 1 else "")
        for budget, names in named.items()
    ]
    if unlimited:
        said.append(f"no limit for {listed(unlimited)}")
    return "Budget: " + "; ".join(said)


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def panels(
    figure: Picture | None,
    count: int = 1,
    *,
    ax: object = None,
    main: int = 0,
    width: float = WIDTH,
    height: float = 3.4,
    left: float = 1.0,
    right: float = 0.2,
    bottom: float = 0.9,
    gap: float = 1.1,
) -> tuple[Picture, list[Axes]]:
    """A figure with `count` empty panels side by side. Sizes are inches, and grow with the font.

    Given the figure that it returned before, it wipes the data and keeps the axes. That, with
    fixed margins, is what makes a slider quick.

    The user's `ax` take the place of the panels, and the figure is then never shown. A single axes
    takes the place of the `main` panel.
    """
    if not isinstance(figure, Picture | None):
        raise MemsimError("To draw in a figure of your own, give one of its axes as ax=.")
    given = [] if ax is None else given_axes(ax, count)
    figure = Picture() if figure is None or given else figure
    if figure.start_again(count):
        for axes in [*figure.axes, *given]:
            _count_in_whole_numbers(axes)
    figure.arrange(width, height, left, right, bottom, gap)
    if len(given) == 1:
        return figure, [*figure.axes[:main], *given, *figure.axes[main + 1 :]]
    return figure, given or figure.axes


def describe(axes: Axes, title: str, x: str, y: str) -> None:
    """Say what a panel shows, and the unit on each axis. A tokenizer's name is small print."""
    if named := TOKENIZER.search(f"{title} {x} {y}"):
        title, x, y = (TOKENIZER.sub("", words) for words in (title, x, y))
        name_the_unit(axes, f"{named[1]} tokens")
    theme = theme_of(axes)
    axes.set_title(
        title,
        # In the user's axes, it goes where their own call to `set_title` will replace it.
        loc="left" if isinstance(axes.figure, Picture) else rcParams["axes.titlelocation"],
        y=1.0,
        gid="title",
        size=theme.title,
        weight=setting("axes.titleweight", "bold"),
        color=theme.on_page(setting("axes.titlecolor", theme.ink)),
    )
    axes.set_xlabel(x, size=theme.label, color=theme.on_page(axes.xaxis.label.get_color()))
    axes.set_ylabel(y, size=theme.label, color=theme.on_page(axes.yaxis.label.get_color()))


def name_the_unit(axes: Axes, unit: str) -> None:
    if not counted_as(unit):
        return
    if isinstance(axes.figure, Picture):
        axes.figure.name_the_unit(counted_as(unit))
    else:
        axes.text(0, 0, counted_as(unit), gid="unit")  # `finish` moves it under the axes


def in_percent(axis: Axis) -> None:
    """Mark an axis of shares at every 25%, or less often if it is short."""
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2.5, 5, 10]))
    axis.set_major_formatter(PercentFormatter(1, decimals=0))


def in_fractions(axis: Axis) -> None:
    """Mark an axis whose numbers need not be whole, such as dollars."""
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{value:,.10f}".rstrip("0").rstrip("."))


def finish(
    figure: Picture, ax: Ax | None, budget: str = "", *, columns: int = 5, warning: str = ""
) -> Picture | Ax:
    """Add the small print and the legend, and return the user's `ax`, or else the figure.

    `budget` is from `budget_note`. With no `columns` there is no legend.
    """
    if ax is not None:
        fit(given_axes(ax), budget, warning, columns)
        return ax
    figure.add_notes(budget, warning)
    figure.add_legend(columns)
    return figure


def _count_in_whole_numbers(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
