"""What lesson 11 says of two small models must be what they were recorded writing."""

import json
from collections import Counter

import pytest

import memsim
from memsim.analysis.recall import score
from memsim.client.reply_cache import digest
from memsim.core.request import Limits
from memsim.models.recorded import DECLINED, RIGHT, WRONG, outcome
from memsim.support.paths import bundled

LESSON = (bundled("notebooks") / "11_is_it_true.ipynb").read_text(encoding="utf-8")
FILES = ["summaries_companion", *(f"readings_{name}" for name in memsim.EXAMPLES)]


def stored(file):
    return json.loads((bundled("data") / "recordings" / f"{file}.json").read_bytes())


@pytest.mark.parametrize("file", FILES)
def test_a_recording_is_of_the_example_as_it_is_now_and_says_how_it_was_made(file):
    recording = stored(file)
    chat = memsim.example(recording["conversation"])
    messages = [message.to_dict() for message in chat.messages]
    probes = [
        [p.question, p.answers, p.evidence, p.outdated, p.outdated_evidence] for p in chat.probes
    ]
    assert recording["fingerprint"] == digest([messages, probes])
    (made,) = recording.get("series", [recording])
    assert "/" in made["model"] and len(made["revision"]) == 40
    assert "{text}" in made["prompt"] and made["settings"]["do_sample"] is False


def test_the_lesson_counts_the_readings_as_recorded():
    present, absent = Counter(), Counter()
    for name in memsim.EXAMPLES:
        chat, recording = memsim.example(name), stored(f"readings_{name}")
        limits = Limits(memsim.get_tokenizer("words"), recording["budget"])
        for reading in recording["readings"]:
            probe = chat.probes[reading["probe"]]
            question = memsim.Message("user", probe.question)
            passages = [memsim.Passage(*passage) for passage in reading["passages"]]
            request = memsim.Request(chat, reading["turn"], question, passages, limits)
            assert request.size <= limits.budget
            counts = present if score(probe, request).recall == 1 else absent
            counts[outcome(reading["answer"], probe)] += 1
    missed = present[DECLINED] + present[WRONG]
    assert f"We also gave {present.total() + absent.total()} shorter requests" in LESSON
    assert f"Of the {present.total()} that had" in LESSON
    assert f"it failed to give the right answer in {missed}." in LESSON
    assert (
        f"Of the {absent.total()} that did not, it gave a wrong answer in {absent[WRONG]},"
        in LESSON
    )


def test_the_lesson_quotes_a_summary_that_invents():
    (series,) = stored("summaries_companion")["series"]
    assert series["generations"][-1] in LESSON
    said = str([message.content for message in memsim.example("companion").messages[:9]])
    assert not any(invented in said for invented in ("26", "boyfriend", "children"))


@pytest.mark.parametrize(
    ("answer", "mark"),
    [
        ("He is biscuit.", RIGHT),
        ("Rex", WRONG),
        ("unanswerable", DECLINED),
        ("I don’t know.", DECLINED),
    ],
)
def test_an_answer_is_marked_by_its_words(answer, mark):
    assert outcome(answer, memsim.Probe("What is my dog called?", "Biscuit")) == mark
