"""Why each built-in memory did not send an answer: the bodies of their `why` methods."""

from memsim.analysis.recall import has_answer
from memsim.chat.conversation import Probe
from memsim.core.folding import Folding
from memsim.core.function import FunctionMemory
from memsim.core.memory import Cause, Memory, cause_of
from memsim.memory.clear import ClearTools
from memsim.memory.facts import Facts
from memsim.memory.recorded import ModelFacts
from memsim.memory.search import Search
from memsim.memory.window import Window
from memsim.text.extractors import NOT_ENGLISH, extract_facts, read_message
from memsim.text.words import says


@cause_of.register
def _window(window: Window, probe: Probe) -> Cause:
    recent = window._transcript
    if _is_cleared(window, probe) and probe.evidence[-1] >= recent.start_of(recent.oldest):
        return Cause("cleared", "could send only its placeholder")
    return Cause("evicted")  # the record knows on which turn


@cause_of.register
def _function(function: FunctionMemory, probe: Probe) -> Cause:
    for passage in function._left_out:
        has_it = passage.text is not None and _has(function, passage.text, probe)
        if has_it or (passage.text is None and passage.start in probe.evidence):
            return Cause("too much", "returned it, but with more than fits, so it was left out")
    return Cause("not sent", "did not return it, or any text that has the answer's words")


@cause_of.register
def _clear(clear: ClearTools, probe: Probe) -> Cause:
    if _is_cleared(clear, probe):
        return Cause("cleared", "replaced the tool result that held it with a placeholder")
    return Cause("not cleared", "did not clear it")


def _is_cleared(memory: Window | ClearTools | Folding, probe: Probe) -> bool:
    place = probe.evidence[-1]
    return (
        place < memory._transcript.cleared and memory.settings._chat.messages[place].role == "tool"
    )


def _has(memory: Memory, text: str, probe: Probe) -> bool:
    return has_answer(text, probe, memory.settings._chat)


@cause_of.register
def _summary(summary: Folding, probe: Probe) -> Cause:
    since = [g for g in summary.generations if g.folded.stop > probe.evidence[-1]]
    if not since:
        if not summary.sends_transcript or _is_cleared(summary, probe):
            return Cause("not folded", "has not folded it in yet")
        return Cause("crowded out", "had no room for it beside so long a question")
    place = probe.evidence[-1]
    if place < summary._cleared[since[0].number - 1] and _is_cleared(summary, probe):
        return Cause("cleared", "was given only its placeholder")
    if _has(summary, since[-1].text, probe):
        return Cause("crowded out", "has it, but was cut short to fit the question")
    kept = [n for n, generation in enumerate(since, 1) if _has(summary, generation.text, probe)]
    lost = since[max(kept, default=0)]
    when = "at" if summary.never_trims else "after"  # compaction comes in the middle of a turn
    text = f"dropped it in generation {lost.number}, {when} turn {lost.turn}"
    return Cause("dropped", text, turn=lost.turn, generation=lost.number)


@cause_of.register
def _facts(facts: Facts, probe: Probe) -> Cause:
    evidence, by_chunk = set(probe.evidence), isinstance(facts, ModelFacts)
    if isinstance(facts, ModelFacts) and probe.evidence[0] >= facts.read_to:
        return Cause("not read", "has not read it yet, as it reads a chunk of turns at a time")
    for rank, key in enumerate(facts.fact_store.ranked(probe.question, facts.stored), 1):
        from_evidence = by_chunk or facts.stored[key].start in evidence
        if from_evidence and _has(facts, facts.stored[key].text or "", probe):
            return Cause("ranked", rank=rank)
    taken = [change for change in facts.changes if by_chunk or change.place in evidence]
    right = {change.text for change in taken if _has(facts, change.text, probe)}
    for change in reversed(facts.changes):
        if change.replaced in right:
            text = f'replaced it at turn {change.turn} with "{change.text}"'
            text = text if change.text else f"deleted it at turn {change.turn}"
            return Cause("replaced", text, turn=change.turn)
    instead = f' (it noted "{taken[-1].text}")' if taken and not by_chunk else ""
    return Cause("never extracted", f"never extracted it{_reason(facts, probe)}{instead}")


def _reason(facts: Facts, probe: Probe) -> str:
    """Why the built-in rules stored nothing from the sentence that has the answer."""
    if isinstance(facts, ModelFacts) or facts.extractor is not extract_facts:
        return ""
    said = [facts.settings._chat.messages[place] for place in probe.evidence]
    if not (own := [message.content for message in said if message.role == "user"]):
        return ", as it reads only the user's messages"
    readings = [reading for message in own for reading in read_message(message)]
    reasons = [reading.reason for reading in readings if says(reading.sentence, probe.answers)]
    if readings and all(reading.reason == NOT_ENGLISH for reading in readings):
        reasons = [NOT_ENGLISH]
    return next((f", as {reason}" for reason in reasons if reason), "")


@cause_of.register
def _search(search: Search, probe: Probe) -> Cause:
    evidence = set(probe.evidence)
    for rank, (passage, _) in enumerate(search.ranking(probe.question), 1):
        if passage.start in evidence:
            return Cause("ranked", rank=rank)
    return search.no_match
