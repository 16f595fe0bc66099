"""The questions and the check for the lesson on agents. Answers are worked out from the runs."""

from memsim._released.widgets_agents import instructions_kept as kept_by
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.examples import example
from memsim.exercises import exercise, expect
from memsim.memory.facts import Facts
from memsim.memory.window import Window
from memsim.pricing import bill, get_price
from memsim.text.fact import Extractor
from memsim.widgets.agents import INSTRUCTIONS, PRICES, SOURCES, Runs, details, lost
from memsim.widgets.markup import unit
from memsim.widgets.predict import Question

WHICH = ["Neither", *(f"{name} only" for name in INSTRUCTIONS), "Both"]


def requests(run: Run, turn: int) -> Question:
    asked = run.request(turn).chat.turns[turn - 1].question
    row, parts = run.turns.loc[turn], run.parts.loc[turn]
    return Question(
        f"On turn {turn}, Odile writes: “{asked}” How many requests does the answer take?",
        int((run.calls["turn"] == turn).sum()),
        "The model cannot run a tool. It can only reply with a **tool call**. The app runs that, "
        "adds the result to the chat, and **sends the whole chat again**. So each such **round** "
        "is another request, or **call**, until the model replies without asking for a tool.\n\n"
        f"Her {row['question']:,} {unit(run)} led to {row['sent']:,} being sent, and "
        f"{parts.get('tool output', 0) / max(row['sent'], 1):.0%} of that was tool output. "
        "**Drag the slider** to follow the agent's work.",
        unit="requests",
    )


def dearest(runs: Runs, price: str) -> Question:
    dollars = {name: bill(run, price)["dollars"].sum() for name, run in runs.items()}
    sent = {name: run.calls["sent"].sum() for name, run in runs.items()}
    most, least = max(runs, key=dollars.__getitem__), min(runs, key=dollars.__getitem__)
    return Question(
        f"With caching, at the prices of `{get_price(price).name}`, which costs most?",
        most,
        f"**{most}** costs most, and sends {sent[most] / max(sent.values()):.0%} as much as the "
        f"one that sends most. **{least}** costs least.\n\n"
        "The cache discounts a request only as far as it begins like the last one. `full` only "
        "adds at the end, so nearly all of it is cheap. Any cut spoils the cache from that point "
        "on, so **what matters is how often a memory cuts**, as well as how much.\n\n"
        "A compaction must also be written and paid for: that is the **upkeep**, and the rules are "
        "charged as if a model had done it. A notes file saves nothing. It adds to every request, "
        "and each change to it spoils the cache.",
        list(runs),
    )


def cached_share(run: Run, name: str, price: str) -> Question:
    billed = bill(run, price, by="call")
    return Question(
        f"Under **{name}**, what percentage of the input does `{get_price(price).name}` read from "
        "its cache?",
        round(100 * billed["cache_read"].sum() / max(billed["request"].sum(), 1)),
        "Once past its trigger, the default `ClearTools` clears one more result on every call, so "
        "each request differs from the last a few rounds from its end. OpenAI's style of cache "
        "still reads up to that point. Anthropic's reads only up to a point that an earlier "
        "request marked, here its end, so it misses, and charges extra to write it all again.\n\n"
        "With `in_steps=True`, results build up between clearings, and both caches work. "
        f"**Compare the two under each of the prices, then the two windows.** Under `{PRICES[1]}`, "
        "most turns also start with a miss, because Odile was away for over five minutes.",
        unit="percent",
    )


def worst_hit(run: Run, name: str) -> Question:
    shares = {
        f"What {source}": len(lost(run, details(run, role))) / len(details(run, role))
        for role, source in SOURCES.items()
    }
    worst = [source for source, share in shares.items() if share == max(shares.values())]
    return Question(
        f"Of which does **{name}** lose the largest share?",
        worst[0] if len(worst) == 1 else "It is a tie",
        "Each loses by its own rule. A window loses whatever is old, whoever said it. Clearing "
        "keeps every word of Odile's and the agent's, and loses what only a result held. A "
        "compaction loses what its writer left out. These notes bring back what Odile typed, and "
        "nothing from the tools.\n\nUnder the table are the last few values that the agent went on "
        "to use, and that this memory would not have sent.",
        [*shares, "It is a tie"],
    )


def model_keeps(run: Run) -> Question:
    answer = _which(run)
    return Question(
        "After the large model's compactions, which instructions are still in the request?",
        answer,
        "**The model kept both.** "
        * (answer == "Both")
        + "What it lost was detail that looked finished with, listed below. It also left out the "
        "contract number CS-88213, which the agent went on to give Odile on turn 6. When the model "
        "compacted, nothing had shown that it would matter.\n\n"
        "This is one short run, with two instructions. It shows that a good summariser can keep "
        "them, and not that it always will.",
        WHICH,
    )


def rules_keep(run: Run) -> Question:
    lines = []
    for name, (probe, turn) in INSTRUCTIONS.items():
        cause = run.explain(run.chat.probes[probe], turn=turn - 1).causes[0]
        lines.append(f"{name}: `{cause.mechanism}` {cause.text}.")
    return Question(
        "Which instructions are in the request after compaction by rules?",
        _which(run),
        " ".join(lines)
        + "\n\nThis is how any compaction can lose an instruction. Once its message "
        "is folded, the instruction exists only in the summary. Each summary is written from the "
        "last one and the newer messages, so it must be chosen again **every time**, against newer "
        "work, by a writer that cannot know what you will ask next. Left out once, it is gone, "
        "though it is still on your screen.\n\n"
        "**What protects it is a place that is never compacted**: a notes file or the system "
        "prompt. Failing that, say it again after each compaction. **Drag Compaction back** to "
        "read the earlier summaries.",
        WHICH,
    )


def _which(run: Run) -> str:
    kept = kept_by(run)
    return f"{kept[0]} only" if len(kept) == 1 else "Both" if kept else "Neither"


@exercise
def check_notes(notes: Extractor) -> str:
    agent = example("agent")
    run = simulate(agent, Window(messages=0) + Facts(notes), tokenizer="words")
    kept = kept_by(run)
    for name, (probe, _) in INSTRUCTIONS.items():
        said = agent.messages[agent.probes[probe].evidence[0]].content
        expect(name in kept, f"{name} is not in your notes. Odile wrote: “{said}”")
    size = sum(len(note.text.split()) for note in run.state("facts").stored.values())
    typed = sum(len(turn.question.split()) for turn in agent.turns)
    expect(size <= typed / 3, f"Your notes have {size} of her {typed} words. Keep at most a third.")
    return f"Both instructions are in every later request, for {size} of her {typed} words."
