"""Key press to new picture, in JupyterLab in Chromium: python benchmarks/widgets.py

With --chat, only the time from Enter until the chat's four cards have changed.
With --map, the CPU time to simulate and redraw the probe map at a new budget, with no browser.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import nbformat

import memsim
from memsim.charts.probes import probe_map
from memsim.charts.style import Picture

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from browser import browser_page, jupyter_lab, open_notebook, run_all

SETUP = """import memsim
from memsim.widgets import basics
chat = memsim.example("riya")"""
PLAIN = """import ipywidgets, matplotlib.pyplot as plt

@ipywidgets.interact(turns=ipywidgets.IntSlider(20, 1, 200))
def draw(turns):
    table = memsim.simulate(memsim.uniform_chat(turns), "full", tokenizer="words").turns
    figure, (each, total) = plt.subplots(1, 2, figsize=(9, 3.4), dpi=96)
    each.plot(table.sent)
    total.plot(table.total, label="full")
    total.plot(table.naive, ":", label="if only the question were sent")
    each.set(title="Sent on each turn", xlabel="turn", ylabel="words")
    total.set(title="Running total", xlabel="turn", ylabel="words")
    figure.legend(loc="lower center", ncols=2)
    plt.show()"""
CELLS = {
    "cost chart": "basics.cost_explorer()",
    "the same chart with a plain interact": PLAIN,
    "cost controls chart (three simulations)": "basics.cost_controls(chat)",
    "request view (text)": "basics.request_explorer(chat)",
    "probe map": "basics.window_map(chat)",
}
PRESSES = 15
CHAT = "from memsim.widgets.talk import Talk\nTalk()"

# Resolves with the milliseconds from the next key press until new content has been painted, and
# whether the output was blank on any frame between.
WATCH = """output => {
    const items = () => [...output.querySelectorAll('.m-page, img')];
    const shown = () => { const all = items(), img = all.find(item => item.src);
        return img ? (img.complete && img.naturalWidth ? img.src : null) : all[0]?.innerHTML };
    const before = shown();
    window.timing = new Promise(done => addEventListener('keydown', event => {
        let blank = false;
        const frame = () => {
            blank ||= !items().some(item => item.offsetHeight);
            const now = shown();
            if (now && now != before) done([performance.now() - event.timeStamp, blank]);
            else requestAnimationFrame(frame);
        };
        requestAnimationFrame(frame);
    }, {once: true, capture: true}));
}"""
# Resolves with the milliseconds from now until the picture last changed.
SETTLE = """output => new Promise(done => {
    const start = performance.now(); let last = start;
    new MutationObserver(() => last = performance.now())
        .observe(output.querySelector('img'), {attributes: true});
    setTimeout(() => done(last - start), 5000);
})"""

# Resolves with the milliseconds from the next key press until the chat's cards have been repainted.
WATCH_CARDS = """side => { window.timing = new Promise(done => addEventListener('keydown', key => {
    const painted = () => setTimeout(() => done(performance.now() - key.timeStamp));
    new MutationObserver(() => requestAnimationFrame(painted)).observe(side, {childList: true});
}, {once: true, capture: true})) }"""


def time_the_chat(page, output) -> None:
    """Statements and questions by turns, in a new chat and then after more and more small talk."""
    box, skipped = output.get_by_label("Your message"), 0
    output.scroll_into_view_if_needed()
    for turns in (0, 20, 100, 400):
        for _ in range((turns - skipped) // 20):
            output.get_by_role("button", name="Skip 20 turns").click()
            output.locator(".m-pending > *").wait_for(state="detached")
        skipped, times = turns, []
        for n in range(turns, turns + PRESSES):
            box.fill(f"Where is parcel {n - 1}?" if n % 2 else f"Parcel {n} is in bay {7 * n}.")
            page.wait_for_timeout(300)
            output.locator(".m-side").evaluate(WATCH_CARDS)
            box.press("Enter")
            times.append(page.evaluate("window.timing"))
        print(f"chat, {turns} turns skipped: median {statistics.median(times):.0f} ms", end=", ")
        print(f"slowest {max(times):.0f} ms")


def time_the_map() -> None:
    for memory in ("window", "summary", "facts", "search", "window+summary+facts+search"):
        times: dict[str, list[float]] = {"a new budget": [], "a new turn": []}
        for chat in map(memsim.example, memsim.EXAMPLES):
            figure = Picture()
            for budget in (600, 800, 1000):
                start = time.process_time()
                run = memsim.simulate(chat, memory, budget)
                for turn, taken in enumerate(times.values(), 10):
                    probe_map(run, None, figure, turn=turn).png()
                    taken.append(1000 * (time.process_time() - start))
                    start = time.process_time()
        print(memory, *(f"{k}: {statistics.median(v):.0f} ms" for k, v in times.items()), sep="; ")


def main() -> None:
    cells = [nbformat.v4.new_code_cell(source) for source in [SETUP, *CELLS.values(), CHAT]]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata=kernel), Path(folder, "timed.ipynb")
        )
        with jupyter_lab(folder) as address, browser_page() as page:
            open_notebook(page, address("timed.ipynb"))
            run_all(page)
            time_the_chat(page, page.locator(".memsim-live").last)
            if "--chat" in sys.argv:
                return
            medians = []
            for number, name in enumerate(CELLS, 1):
                output = page.locator(".jp-CodeCell").nth(number).locator(".jp-OutputArea").first
                output.scroll_into_view_if_needed()
                results = []
                for _ in range(PRESSES):
                    page.wait_for_timeout(500)
                    output.evaluate(WATCH)
                    output.locator(".noUi-handle").first.press("ArrowRight")
                    results.append(page.evaluate("window.timing"))
                times, blanks = zip(*results, strict=True)
                medians.append(statistics.median(times))
                print(f"{name}: median {medians[-1]:.0f} ms, went blank {sum(blanks)} times")
            print(f"cost chart against plain interact: {medians[0] / medians[1]:.2f}")

            output = page.locator(".jp-CodeCell").nth(1).locator(".jp-OutputArea").first
            handle = output.locator(".noUi-handle").first
            handle.hover()
            box = handle.bounding_box()
            page.mouse.down()
            page.mouse.move(box["x"] + 180, box["y"], steps=100)
            page.mouse.up()
            print(f"last picture after a 100-step drag: {output.evaluate(SETTLE):.0f} ms")


if __name__ == "__main__":
    time_the_map() if "--map" in sys.argv else main()
