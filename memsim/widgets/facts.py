"""The views of the lesson on facts."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.probes import probe_map
from memsim.charts.style import Picture, look
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.memory.facts import Change, Facts
from memsim.support.errors import as_list
from memsim.text.extractors import OWN_WORDS, extract_facts, read_message
from memsim.text.fact import UNSURE, Extractor, Fact
from memsim.text.fact_store import FactStore
from memsim.text.own_words import is_move
from memsim.widgets.markup import Html, card, columns, paragraph, scrolling, text
from memsim.widgets.screen import Shown
from memsim.widgets.typing_box import TypingBox
from memsim.widgets.view import View, button, row

HEIGHT = 340  # of each column, in pixels
BOTH_KEPT = (
    "This may contradict “{}”. The rules cannot tell whether both are true, so they keep both, "
    "and the model is told both."
)


def facts_map(run: Run, probes: Sequence[Probe]) -> Picture:
    """The probe map of a run with a built-in memory."""
    return probe_map(run, probes)


def said_and_stored(run: Run) -> Html:
    """Each user message with what it changed and why, beside the facts that are stored."""
    facts, colour = run.state("facts"), look("facts").colour
    store = FactStore()  # filled again, to see what the rules were faced with on each turn
    said = []
    for number, _, _, messages in run.chat.turns:
        changes = [_described(change) for change in facts.changes if change.turn == number]
        title = f"Turn {number} · " + ("; ".join(changes) or "nothing new stored")
        said.append(card(title, messages[0].shown, colour, faded=not changes))
        if facts.by_rules:
            said += map(_aside, _reasons(messages[0].content, store))
    texts = {key: passage.text for key, passage in facts.stored.items()}
    stored = []
    for key, passage in facts.stored.items():
        stored.append(card(f"From turn {run.chat.turn_of(passage.start)}", passage.text, colour))
        if facts.by_rules and (rival := _rival(key, texts)):
            stored.append(_aside(BOTH_KEPT.format(rival)))
    title = f"Facts in the store: {len(texts)}" + (" (rules)" if facts.by_rules else "")
    return columns(
        {
            "What the user said": scrolling(said, HEIGHT, at_end=True),
            title: scrolling(stored, HEIGHT, at_end=True),
        }
    )


class FactsView(View):
    """Type sentences after the given ones, and see what each does to the store."""

    def __init__(self, sentences: Sequence[str] = (), extractor: Extractor = extract_facts) -> None:
        self.memory = Facts(extractor)
        self.typed = as_list(sentences)
        hint = "Type a sentence and press Enter"
        self.box = TypingBox("Say something", self._enter, hint=hint, width=620)
        super().__init__(self._draw)
        self.children = [row([self.box, button("Empty the store", self.clear)]), self.screen]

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
    return f"{quoted} is kept as it was said. It seems to last, but no rule is sure of its meaning."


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


def _aside(words: str) -> Html:
    return Html(f'<div style="font-size:85%;opacity:0.75;margin:0 0 6px 13px">{text(words)}</div>')


def _start(sentence: str) -> str:
    return sentence if len(sentence) <= 28 else sentence[:25].rstrip() + "…"


def _described(change: Change) -> str:
    if change.replaced is None:
        return f"stored “{change.text}”"
    return f"replaced “{change.replaced}” with “{change.text}”"
