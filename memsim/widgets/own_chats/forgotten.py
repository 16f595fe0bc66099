"""The page on what each memory would have forgotten by the end of a chat."""

from collections.abc import Mapping
from itertools import islice

from memsim.analysis.losses import LOST, NO_TRACE, REFUSED, SENT, evictions, fates
from memsim.analysis.run import Run
from memsim.text.extractors import read_message
from memsim.widgets.bars import Bar, bars
from memsim.widgets.losses import titled
from memsim.widgets.markup import Html, fold, joined, lead, quiet, text
from memsim.widgets.own_chats.parts import MOST_ROWS, listing, shortened
from memsim.widgets.own_chats.replays import Replays

REUSED = (
    "When a reply uses an id, a path or a number from earlier, the model must have read it in its "
    "request. This misses anything with no such detail, instructions above all. An agent that had "
    "lost a detail might simply have looked it up again."
)
STILL_SENT = (
    "A longer bar means more kept: it shows how many each memory still sends with your last "
    "message. A search sends what matches that one message, so another would find others."
)
TRACES = "We look for a message in a summary by matching words, which can be wrong either way."
GONE = LOST, NO_TRACE, REFUSED
FACTS = "Simple rules for English note these, where a real app would ask a model."


def forgotten_page(replays: Replays) -> Html:
    runs, notes = replays.runs()
    left = {memory: _left_at_the_end(run) for memory, run in runs.items()}
    by_details = replays.is_agent and len(replays.whole.reused)
    opening = _details(replays, runs) if by_details else _messages(replays, left)
    saved = [[note] for note in replays.chat.saved_memories]
    folds = [
        _each_message(replays, left),
        _evicted(runs["window"]),
        _lost_details(runs),
        *_facts(replays.run("facts", None)),
        listing("What the product itself saved about you", ["saved"], saved),
    ]
    return joined([*opening, *notes, *folds])


def _left_at_the_end(run: Run) -> list[str]:
    """What the last request has of each earlier message from the user."""
    last = run.call_record[-1][0].turn
    calls = sum(call.turn == last for call, _ in run.call_record)
    return fates(run.request(last, calls), [turn.start for turn in run.chat.turns[: last - 1]])


def _messages(replays: Replays, left: Mapping[str, list[str]]) -> list[str]:
    if not (count := len(left["window"])):
        return [lead("This chat has only one turn, so there is no earlier message to forget.")]
    if REFUSED in left["window"]:
        return [lead(f"{replays.at_budget}, the last message is too large to send at all.")]
    gone = {memory: sum(fate in GONE for fate in each) for memory, each in left.items()}
    rows = []
    for memory, each in left.items():
        whole = each.count(SENT)
        partly = count - whole - gone[memory]
        figure = f"{whole:,} whole, " + f"{partly:,} in part, " * bool(partly)
        rows.append(Bar(titled(memory), memory, whole, f"{figure}{gone[memory]:,} lost", partly))
    said = f"a window ends up forgetting {gone['window']:,} of your {count:,} earlier messages"
    if not gone["window"]:
        said = "a window forgets none of your messages"
    return [lead(f"{replays.at_budget}, {said}."), bars(rows, count), quiet(STILL_SENT)]


def _details(replays: Replays, runs: Mapping[str, Run]) -> list[str]:
    count = len(replays.whole.reused)
    lost = {memory: int((~run.reused["kept"]).sum()) for memory, run in runs.items()}
    least, most = min(lost.values()), max(lost.values())
    span = f"from {least:,} to {most:,}" if least < most else f"{most or 'none'}"
    said = f"the memories lose {span} of the {count:,} details that the agent went on to reuse"
    rows = [
        Bar(titled(m), m, count - n, f"{count - n:,} sent, {n:,} lost") for m, n in lost.items()
    ]
    return [lead(f"{replays.at_budget}, {said}."), bars(rows, count), quiet(REUSED)]


def _each_message(replays: Replays, left: Mapping[str, list[str]]) -> Html:
    def cell(fate: str) -> Html:
        kept = "no" if fate in GONE else "yes" if fate == SENT else "partly"
        return Html(f'<span class="m-{kept}">{text(shortened(fate, 100))}</span>')

    rows = [
        [f"{turn.number}. {shortened(turn.question, 100)}", *map(cell, each)]
        for turn, *each in zip(replays.chat.turns, *left.values(), strict=False)
    ]
    return listing("What each memory has of each message", ["", *map(titled, left)], rows, TRACES)


def _evicted(window: Run) -> Html:
    turns = window.chat.turns
    rows = [[n, when, shortened(turns[n - 1].question)] for n, when in evictions(window).items()]
    header = ["turn", "pushed out at turn", "what you wrote"]
    return listing("When the window pushes each message out", header, rows)


def _lost_details(runs: Mapping[str, Run]) -> str:
    header = ["detail", "given on turn", "needed on turn", "why it was lost"]
    lists = []
    for memory, run in runs.items():
        lost = run.reused[~run.reused["kept"]]
        rows = [
            [value, given, needed, "not in what was written" if "left out" in why else why]
            for value, given, needed, why in lost[["value", "first_turn", "turn", "why"]].to_numpy()
        ]
        lists.append(listing(f"Lost by {titled(memory)}", header, rows))
    return "".join(lists) and fold(
        "The reused ids, paths and numbers that are lost", "".join(lists)
    )


def _facts(run: Run) -> list[Html]:
    facts = run.state("facts")
    latest = {change.key: change for change in facts.changes if change.key in facts.stored}
    stored = [
        [
            change.turn,
            change.text + ("" if latest.get(change.key) is change else " (later replaced)"),
            shortened(run.chat.messages[change.place].content),
        ]
        for change in facts.changes
    ]
    passed_over = (
        [turn.number, shortened(reading.sentence), reading.reason]
        for turn in run.chat.turns
        for reading in read_message(turn.question)
        if reading.reason
    )
    reasons = list(islice(passed_over, MOST_ROWS))
    return [
        listing(
            "The facts that would be stored", ["turn", "fact", "what you wrote"], stored, FACTS
        ),
        listing("What would not be stored, and why", ["turn", "sentence", "why not"], reasons),
    ]
