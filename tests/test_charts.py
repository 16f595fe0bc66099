"""Every chart takes `ax`, states its budget, and follows the style that the user has chosen."""

import io
import subprocess
import sys

import matplotlib.style
import numpy as np
import pytest
from every_chart import NAMES, charts, drawn_words, faults
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import memsim
from memsim.charts.cost import cost_chart
from memsim.charts.style import LOOKS, OTHERS, Picture, panels
from memsim.charts.theme import contrast, theme_of
from memsim.site.charts import narrow
from memsim.support.errors import MemsimError

pytestmark = pytest.mark.filterwarnings("error::UserWarning:matplotlib")
LARGE = {"font.size": 20}
every_chart = pytest.mark.parametrize("name", NAMES)


def window(budget):
    return memsim.simulate(memsim.uniform_chat(8), "window", budget, tokenizer="words")


def said(figure):
    return [" ".join(words.get_text().split()) for words in drawn_words(figure)]


@every_chart
def test_a_chart_draws_only_in_the_axes_that_it_is_given(name):
    figure = Figure(facecolor="ivory")
    ax, other = figure.subplots(2)
    places = [axes.get_position().bounds for axes in figure.axes]
    assert charts()[name](ax=ax) is ax and ax.has_data() and ax.get_title()
    assert figure.axes == [ax, other] and not (other.has_data() or other.texts)
    assert [axes.get_position().bounds for axes in figure.axes] == places
    assert not figure.legends and not figure.texts
    assert list(figure.get_size_inches()) == [6.4, 4.8]
    assert to_hex(figure.get_facecolor()) == to_hex("ivory")
    assert any(words.startswith("Budget") for words in said(figure))
    assert other.get_position().bounds == places[1]


@pytest.mark.slow
@every_chart
@pytest.mark.parametrize("layout", [None, "constrained"])
def test_words_fit_the_users_figure(name, layout):
    charts()[name](ax=(figure := Figure(layout=layout)).subplots())
    assert not faults(figure)


@pytest.mark.slow
@pytest.mark.parametrize("names", [NAMES[:4], NAMES[4:8], [*NAMES[8:], "sweep", "bills", "map"]])
@pytest.mark.parametrize("layout", [None, "constrained"])
def test_four_charts_share_a_grid(names, layout):
    figure = Figure((11, 7.5), layout=layout)
    for name, ax in zip(names, figure.subplots(2, 2).flat, strict=True):
        charts()[name](ax=ax)
    assert not faults(figure)
    assert sum(words.startswith("Budget") for words in said(figure)) == 4


def test_the_user_can_go_on_to_retitle_lay_out_and_clear_the_axes():
    ax = charts()["map"](ax=(figure := Figure()).subplots())
    ax.set_title("Mine")
    figure.tight_layout()
    assert not faults(figure) and "Is the answer in the request?" not in said(figure)
    ax.clear()
    figure.subplots_adjust(left=0.1)
    figure.draw_without_rendering()
    assert ax.get_position().x0 == pytest.approx(0.1)


def test_several_panels_take_that_many_axes_or_one_for_the_main_panel():
    both = Figure().subplots(1, 2)
    assert cost_chart(window(90), ax=both) is both
    assert [axes.get_title() for axes in both] == ["Sent on each turn", "Running total"]
    refused = memsim.simulate(memsim.uniform_chat(8), "full", 100, tokenizer="words")
    alone = cost_chart(refused, ax=Figure().subplots())
    assert alone.get_title() == "Running total" and "refused: too large" in said(alone.figure)
    stacked = charts()["measures"](ax=list(Figure((6, 8)).subplots(3)))
    assert [len(axes.get_yticklabels()) for axes in stacked] == [3, 3, 3]


@pytest.mark.parametrize(
    ("wrong", "why"),
    [
        (lambda figure: figure.subplots(3), "takes 2 axes, or one for its main panel.*has 3"),
        (lambda figure: [], "has 0"),
        (lambda figure: [figure.subplots()] * 2, "same one twice"),
        (lambda figure: figure, "must be a matplotlib axes"),
        (lambda figure: "left", "must be a matplotlib axes"),
    ],
)
def test_a_wrong_ax_is_refused_before_anything_is_drawn(wrong, why):
    with pytest.raises(MemsimError, match=why):
        cost_chart(window(90), ax=wrong(figure := Figure()))
    assert not any(axes.has_data() for axes in figure.axes)


def test_the_users_figure_is_never_cleared_by_mistake():
    with pytest.raises(MemsimError, match="ax="):
        cost_chart(window(90), Figure())


@every_chart
def test_a_chart_states_its_budget(name):
    (note,) = [words for words in said(charts()[name]()) if words.startswith("Budget")]
    assert {"survival": "150 words"}.get(name, "600") in note
    has_full = name in ("cost", "bills", "measures", "sweep")
    assert ("no limit for full history" in note) == has_full


def test_budgets_that_differ_are_given_for_each_series():
    named = cost_chart({"small": window(90), "large": window(1200)})
    assert "Budget: 90 words for small; 1,200 words for large" in said(named)
    alike = cost_chart([window(90), window(1200), window(None)])
    assert {"window, budget 90", "window, budget 1,200", "window, no limit"} <= set(said(alike))


def test_the_figure_grows_for_a_long_legend_and_many_budgets():
    runs = {f"a window with the long name {n}": window(100 * n) for n in range(1, 10)}
    assert not faults(cost_chart(runs))


@pytest.mark.slow
@every_chart
@pytest.mark.parametrize(
    "style", ["default", LARGE, "ggplot", "seaborn-v0_8-talk", {"font.family": "monospace"}]
)
def test_nothing_clips_or_overlaps_in_any_style(name, style):
    with matplotlib.style.context(style):
        figure = charts()[name]()
    assert not faults(figure)


@every_chart
def test_a_large_font_and_a_dark_background_outlast_their_block(name):
    with matplotlib.style.context(["dark_background", LARGE, {"font.family": "serif"}]):
        figure = charts()[name]()
    assert to_hex(figure.get_facecolor()) == to_hex(figure.axes[0].get_facecolor()) == "#000000"
    for words in drawn_words(figure):
        assert words.get_fontsize() >= 17 and words.get_fontname() == "DejaVu Serif"
        assert contrast(words.get_color(), "black") >= 4.5


@every_chart
def test_a_chart_takes_the_style_in_which_its_axes_was_made(name):
    with matplotlib.style.context(["dark_background", LARGE]):
        ax = Figure((16, 9)).subplots()
    for words in drawn_words(charts()[name](ax=ax).figure):
        assert words.get_fontsize() >= 17 and contrast(words.get_color(), "black") >= 4.5


def test_mechanisms_keep_their_colours_unless_a_dark_background_hides_them():
    colours = [look.colour for look in [*LOOKS.values(), *OTHERS]]
    assert list(map(theme_of(panels(None)[1][0]).visible, colours)) == colours
    with matplotlib.style.context("dark_background"):
        dark = theme_of(panels(None)[1][0])
    assert all(contrast(dark.visible(colour), "black") >= 3 for colour in colours)
    for name in "full", "window", "summary", "facts", "search":
        assert dark.visible(LOOKS[name].colour) == LOOKS[name].colour.lower()


def test_a_reused_figure_follows_a_change_of_style():
    figure, run = Picture(), window(90)
    serif = {"font.sans-serif": ["DejaVu Serif"]}
    for style in "default", "dark_background", serif, LARGE, "default":
        with matplotlib.style.context(style):
            assert cost_chart(run, figure).png() == cost_chart(run).png()


def test_a_slide_is_saved_in_its_style_in_any_format():
    with matplotlib.style.context("dark_background"):
        figure = charts()["sweep"]()
    for kind, start in ("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG"):
        figure.savefig(file := io.BytesIO(), format=kind, dpi=200)
        assert file.getvalue().startswith(start)
    pixels = matplotlib.image.imread(io.BytesIO(file.getvalue()))
    assert pixels.shape[1] == 1800 and np.median(pixels[..., :3]) == 0


@pytest.mark.slow
@every_chart
@pytest.mark.parametrize("style", ["default", LARGE])
def test_nothing_clips_or_overlaps_on_a_phone(name, style):
    with matplotlib.style.context(style):
        figure = charts()[name]()
    assert not faults(narrow(figure))


@pytest.mark.slow
def test_no_chart_imports_pyplot():
    code = """import sys, memsim
table = memsim.compare("riya", ["window"], 600, tokenizer="words")
memsim.charts.comparison.recall_and_cost(table).png()
assert "matplotlib.pyplot" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)
