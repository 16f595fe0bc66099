"""The views of the lesson on facts."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.probes import probe_map
from memsim.charts.style import Picture
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.memory.facts import Change, Facts
from memsim.support.errors import as_list
from memsim.text.extractors import OWN_WORDS, extract_facts, read_message
from memsim.text.fact import UNSURE, Extractor, Fact
from memsim.text.fact_store import FactStore
from memsim.text.own_words import is_move
from memsim.widgets.markup import (
    Html,
    columns,
    counted,
    fold,
    held,
    joined,
    lead,
    paragraph,
    quiet,
    verdict,
)
from memsim.widgets.screen import Shown
from memsim.widgets.talk import bubbles
from memsim.widgets.typing_box import TypingBox
from memsim.widgets.view import View, button, row

MOST_SAID = 4  # messages, before the earlier ones are folded
BOTH_KEPT = (
    "This may contradict “{}”. The rules cannot tell whether both are true, so they keep both, "
    "and the model is told both."
)


def facts_map(run: Run, probes: Sequence[Probe]) -> Picture:
    """The probe map of a run with a built-in memory."""
    return probe_map(run, probes)


def said_and_stored(run: Run) -> Html:
    """Each user message with what it changed and why, beside the facts that are stored."""
    facts = run.state("facts")
    store = FactStore()  # filled again, to see what the rules were faced with on each turn
    said = []
    for number, _, _, messages in run.chat.turns:
        changes = [_described(change) for change in facts.changes if change.turn == number]
        done = (
            verdict(" ".join(changes), "yes") if changes else verdict("Nothing new is stored.", "")
        )
        reasons = _reasons(messages[0].content, store) if facts.by_rules else []
        why = "".join(map(paragraph, reasons))
        step = bubbles.step(f"<div>{done}{why}</div>", "facts" if changes else "system")
        said.append(bubbles.bubble(messages[0].shown) + step)
    if (earlier := len(said) - MOST_SAID) > 0:
        said[:earlier] = [fold(counted(earlier, "earlier message"), joined(said[:earlier]), "said")]
    texts = {key: passage.text for key, passage in facts.stored.items()}
    stored = []
    for key, passage in facts.stored.items():
        stored.append(held(passage.text, f"From turn {run.chat.turn_of(passage.start)}", "facts"))
        if facts.by_rules and (rival := _rival(key, texts)):
            stored.append(quiet(BOTH_KEPT.format(rival)))
    so_far = counted(len(run.chat.turns), "message")
    writer = "the rules have" if facts.by_rules else "the extractor has"
    opening = lead(f"After {so_far}, {writer} {counted(len(texts), 'fact')} in the store.")
    both = {
        "What the user said": joined(said),
        "The store": joined(stored or [quiet("It is empty.")]),
    }
    return joined([opening, columns(both)])


class FactsView(View):
    """Type sentences after the given ones, and see what each does to the store."""

    def __init__(self, sentences: Sequence[str] = (), extractor: Extractor = extract_facts) -> None:
        self.memory = Facts(extractor)
        self.typed = as_list(sentences)
        hint = "Type a sentence and press Enter"
        self.box = TypingBox("Say something", self._enter, hint=hint)
        super().__init__(self._draw)
        self.children = [self.screen, row([self.box, button("Empty the store", self.clear)])]

    def clear(self) -> None:
        self.typed.clear()
        self.redraw()

    def _enter(self, sentence: str) -> None:
        self.typed.append(sentence)
        self.redraw()

    def _draw(self) -> Shown:
        if not self.typed:
            return paragraph("The store is empty. Type a sentence about yourself.")
        chat = Conversation([Message("user", sentence) for sentence in self.typed])
        return said_and_stored(simulate(chat, self.memory))


def _reasons(message: str, store: FactStore) -> list[str]:
    """Which rule took each fact of a message, or why none did. The facts go into `store`."""
    if not (readings := read_message(message)):
        return ["This is not stored, as it has no sentence in the user's own voice."]
    reasons = [_add(fact, store) for fact in store.settle(message, extract_facts(message))]
    for reading in readings:
        if reading.reason:
            which = f"“{_start(reading.sentence)}”" if len(readings) > 1 else "This"
            why = f"no rule fits it, and {reading.sign}" if reading.sign else reading.reason
            reasons.append(f"{which} is not stored, as {why}.")
    return reasons


def _add(fact: Fact, store: FactStore) -> str:
    """Add a fact to the store, and say how it got there or why it did not."""
    quoted = f"“{_start(fact.text)}”"
    same = store.texts.get(fact.key, "")
    if store.add(fact) is None:
        if fact.swap:
            return f"{quoted} is not stored, as no fact has the words that it corrects."
        if fact.repeats(same):
            return f"{quoted} is in the store already."
        if fact.guess:
            return f"{quoted} is not stored, as the rules are not sure that it replaces “{same}”."
        return f"{quoted} is not stored, as it does not contradict “{same}”."
    if fact.rule:
        return f"{quoted} comes from the rule for “{fact.rule}”."
    return f"{quoted} seems worth keeping. No rule can reword it, so it is kept as it was said."


def _rival(key: str, texts: Mapping[str, str]) -> str:
    """A stored fact that seems to be on the same subject as these words of the user's, if any."""
    if not key.startswith(OWN_WORDS):
        return ""
    subjects = {key.removeprefix(UNSURE), *(fact.key for fact in extract_facts(texts[key]))}
    if is_move(texts[key]):
        subjects.add("home")
    # "I was born in 1990" and "I was born in 1991" differ only in their last word.
    opening = key.rpartition(" ")[0]
    earlier = takewhile(lambda other: other != key, texts)
    alike = [other for other in earlier if " " in opening and other.rpartition(" ")[0] == opening]
    found = [other for other in texts if other in subjects or other in alike]
    return next((texts[other] for other in found if other != key), "")


def _start(sentence: str) -> str:
    return sentence if len(sentence) <= 28 else sentence[:25].rstrip() + "…"


def _described(change: Change) -> str:
    if change.replaced is None:
        return f"Stored “{change.text}”."
    return f"Replaced “{change.replaced}” with “{change.text}”."
