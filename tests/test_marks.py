"""The marks on the recorded summaries, the comparisons made from them, and matching words."""

from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

import pytest

import memsim
from memsim.diagnosis import self_test
from memsim.models import details
from memsim.text.answers import says
from memsim.text.recorded import STEPS, json_in, replies, steps
from memsim.widgets import summary


@pytest.mark.parametrize("name", memsim.EXAMPLES)
def test_every_summary_is_marked_and_each_mark_quotes_it(name):
    listed = {one.id for one in details.details(name)}
    for series, length in details.MARKED.items():
        marks = json_in(steps(name)[f"kept/{series}"]["reply"])
        assert list(marks) == [str(n + 1) for n in range(length)]
        for text, quotes in zip(replies(steps(name), series), marks.values(), strict=True):
            assert quotes.keys() <= listed and all(one and one in text for one in quotes.values())


@pytest.mark.parametrize("name", memsim.EXAMPLES)
def test_the_recordings_differ_and_every_retelling_is_in_new_words(name):
    chains = [replies(steps(name), series) for series in details.CHAINS]
    assert len({text for chain in chains for text in chain}) == 3 * STEPS
    for number, chain in enumerate(chains, 1):
        texts = [chain[details.REWORD_AFTER - 1], *replies(steps(name), f"reword/{number}")]
        for one, other in pairwise(texts):
            assert SequenceMatcher(None, one.split(), other.split()).ratio() < 0.3


@pytest.mark.parametrize("name", memsim.EXAMPLES)
def test_only_its_own_half_is_repeated_and_only_in_the_stated_chunks(name):
    for key, ending in details.REMINDERS.items():
        for half, number in ((half, n) for half in "ab" for n in range(1, 5)):
            prompt = steps(name)[f"{key}/1/{half}/{number}"]["messages"][0]["content"]
            new = prompt.partition("New messages:")[2]
            due = details.REPEAT_AFTER + number in details.REPEATED_IN
            for one in (one for one in details.details(name) if one.again):
                assert (f"{one.again}{ending}\n" in new) == (due and one.half == half)


@pytest.mark.parametrize("compare", [details.by_kind, details.reworded, details.repeated])
def test_every_point_of_a_line_counts_the_same_details_once(compare):
    for _, line in compare().groupby(["line", "recording"]):
        points = {tuple(sorted(rows.chat + rows.detail)) for _, rows in line.groupby("step")}
        (point,) = points
        assert len(point) == len(set(point))


def test_the_chart_draws_the_marks_with_their_spread_and_counts():
    view = summary.what_lasts()
    _, chart, counts = view.shown
    gist = next(line for line in chart.axes[0].lines if "Gists" in line.get_label())
    assert list(gist.get_ydata()[::5]) == [1, pytest.approx(10 / 51)]
    band = chart.axes[0].collections[2].get_paths()[0].vertices
    assert sorted({y for x, y in band if x == 5}) == pytest.approx([2 / 17, 4 / 17])
    assert counts.count(">23 of 24<") == 3
    assert "Recording 2" not in view.set(setting="Tell the story, in 60 words").shown[2]


@pytest.mark.parametrize(
    ("words", "states"),
    [("GX48213", [1, 3, 6]), ("lonely", [0, 10, 0]), ("only visiting", [2, 2, 6])],
)
def test_kept_and_gone_go_by_meaning(words, states):
    chat = "riya" if words == "GX48213" else "companion"
    (page,) = summary.follow_a_detail(chat, words).set(generation=4).shown
    assert [page.count(f"<br>{state}<") for state in ("not yet", "kept", "gone")] == states
    assert page.count("<mark>") == 2


@pytest.mark.parametrize(
    ("text", "answer", "matches"),
    [
        ("Rhona visits in August.", "only visiting", False),
        ("Rhona is visiting, but only in August.", "only visiting", False),
        ("He said that weather is only visiting.", "only visiting", True),
        ("She meets Anna.", "the meeting", False),
        ("There was a meeting.", "the meeting", True),
        ("Works before lunch", "after lunch", False),
        ("Takes vitamin D", "vitamin A", False),
        ("She takes a walk", "Take That", False),
        ("Her sister's cat", "my sister", True),
        ("A March holiday", "in March", True),
        ("Riya teaches", "teaching", True),
        ("Has an allergy to peanuts", "peanut allergies", True),
    ],
)
def test_a_phrase_does_not_match_on_the_stem_of_one_word(text, answer, matches):
    assert says(text, [answer]) == matches


def test_the_ticks_agree_with_the_recorded_replies_and_with_the_published_counts(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "scripts")
    from self_test_steps import MECHANISMS, recorded_ticks

    script = self_test.script()
    for mechanism in MECHANISMS:
        trials = zip(script["details"], recorded_ticks(mechanism), strict=True)
        for number, (planted, ticked) in enumerate(trials, 1):
            name, quote, _ = replies(steps(f"trial_{number}"), f"ask/{mechanism}")
            assert ("name" in ticked) == (planted["name"] in name)
            assert ("quote" in ticked) == (planted["sentence"] in quote)
        named = [self_test.verdict(ticked) for ticked in recorded_ticks(mechanism)]
        both = mechanism in ("window", "search")
        assert named == [["window", "search"] if both else [mechanism]] * 6
    assert {name for names in script["verdicts"].values() for name in names} < set(
        script["results"]
    )
