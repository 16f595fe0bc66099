"""The page that puts a question to each memory: one that is typed, or a test question."""

from collections.abc import Mapping

from memsim.analysis.answer_fate import fate_of_answer
from memsim.analysis.fate import Fate
from memsim.analysis.run import Run
from memsim.charts.style import listed
from memsim.chat.probe import Probe
from memsim.widgets.bars import Bar, bars
from memsim.widgets.losses import titled
from memsim.widgets.markup import Html, joined, lead, paragraph
from memsim.widgets.own_chats.parts import listing
from memsim.widgets.own_chats.replays import Replays
from memsim.widgets.talk.cards import memory_card, side_by_side

ADD_SOME = (
    "To try several at once, end a pasted chat with a line “Questions:”, and then lines such as "
    "“Where do I live? York”."
)


def ask_page(replays: Replays, question: str, answer: str, probe: Probe | None, turn: int) -> Html:
    """A typed `question` comes before the picked `probe`. It is asked after `turn`."""
    if question and answer:
        [probe] = replays.chat.with_probes([(question, answer)]).probes
    elif question:
        probe = Probe(question)
    elif answer:
        return lead("Type the question that this is the answer to, and press Ask.")
    if not probe:
        return joined([lead("Type a question and its answer, and press Ask."), paragraph(ADD_SOME)])
    runs, notes = replays.runs()
    cards = []
    sent = 0
    for memory, run in runs.items():
        if probe.answers:
            found = run.explain(probe, turn=turn)
            request, fate = found.request, fate_of_answer(found, by_a_model=not run.by_rules)
            sent += found.recall == 1
        else:
            request, fate = run.ask(probe.question, turn), Fate("", "It would send this.")
        name = titled(memory) if "+" in memory else memory
        cards.append(memory_card(name, "rules", request, fate))
    some = f"{sent or 'none'} of the {len(runs)} memories"
    said = f"{replays.at_budget}, {some} would send the answer to “{probe.question:.200}”"
    if not probe.answers:
        said = "Add the answer, in a word or two from the chat, to see which memories send it."
    return joined([lead(said), side_by_side(cards), *notes, *_all_questions(replays, runs, turn)])


def _all_questions(replays: Replays, runs: Mapping[str, Run], turn: int) -> list[str]:
    probes = replays.chat.probes
    if len(probes) < 2:
        return []
    scored = {memory: run.scores(turn) for memory, run in runs.items()}
    counts = {memory: int((each["recall"] == 1).sum()) for memory, each in scored.items()}
    most = max(counts.values())
    best = listed([titled(memory) for memory in counts if counts[memory] == most])
    said = f"The best score on the {len(probes):,} test questions is {most:,}, by {best}."
    scores = [Bar(titled(m), m, n, f"{n:,} of {len(probes):,}") for m, n in counts.items()]
    marks = [map(_mark, each["recall"], each["outdated"]) for each in scored.values()]
    rows = [[probe.question, *each] for probe, *each in zip(probes, *marks, strict=True)]
    grid = listing("Question by question", ["", *map(titled, runs)], rows)
    return [lead(said), bars(scores, len(probes)), grid]


def _mark(recall: float, outdated: bool) -> str:
    if outdated:
        return "◐ sent, with the old answer" if recall == 1 else "✗ only the old answer"
    return "✓ sent" if recall == 1 else "✗ not sent"
