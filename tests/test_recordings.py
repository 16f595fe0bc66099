"""The recordings of the two small models, the tables made from them, and their views."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from memsim.models.recordings import ORDERS, Reading, Series
from model_server import says
from model_server import serve_fixture as serve_fixture

import memsim
from memsim.memory.summary import Generation
from memsim.models import agreement, recordings
from memsim.widgets.real_models import answers_compared, summarisers_compared, summary_reader

each_example = pytest.mark.parametrize("name", memsim.EXAMPLES)
SUMMARISERS = ["built-in (gist)", "built-in (specifics)", "flan-t5-base", "bart-large-cnn"]


def stored(kind, name):
    return json.loads(recordings.recording_path(kind, name).read_bytes())


@each_example
def test_recordings_match_their_conversation_and_say_how_they_were_made(name):
    summaries, readings = stored("summaries", name), stored("readings", name)
    current = recordings.fingerprint(memsim.example(name))
    assert summaries["fingerprint"] == readings["fingerprint"] == current
    for made in [*summaries["series"], readings]:
        assert "/" in made["model"] and len(made["revision"]) == 40
        assert "{text}" in made["prompt"] and made["settings"]["do_sample"] is False


@pytest.mark.parametrize("load", [recordings.summaries, recordings.readings])
@pytest.mark.parametrize("part", ["messages", "probes"])
def test_a_changed_conversation_makes_its_recordings_stale(monkeypatch, load, part):
    riya = memsim.example("riya")
    *kept, last = getattr(riya, part)
    edited = replace(last, content="Bye") if part == "messages" else replace(last, answers=["8"])
    monkeypatch.setattr(recordings, "example", lambda _: replace(riya, **{part: [*kept, edited]}))
    with pytest.raises(memsim.MemsimError, match="no longer matches riya.*scripts/record.py"):
        load("riya")


def test_refusals(monkeypatch, tmp_path):
    for options, cause in [
        ({"chat_name": "nobody"}, "no example"),
        ({"order": "backwards"}, "summary first"),
        ({"model": "llama3.2"}, "memsim.Model"),
    ]:
        with pytest.raises(memsim.MemsimError, match=cause):
            recordings.summaries(**options)
    monkeypatch.setattr(recordings, "bundled", lambda _: tmp_path)
    with pytest.raises(memsim.MemsimError, match="no readable recording"):
        recordings.readings("riya")


@each_example
@pytest.mark.parametrize("order", ORDERS)
def test_every_summariser_gets_the_same_chunks_and_a_like_length(name, order):
    chat, found = memsim.example(name), recordings.summaries(name, order)
    assert list(found) == SUMMARISERS
    lengths = []
    for series in found.values():
        chunks = [one.folded for one in series.generations]
        assert chunks == [range(*chunk) for chunk in stored("summaries", name)["chunks"]]
        assert [place for chunk in chunks for place in chunk] == list(range(1, len(chat.messages)))
        assert len(chunks) >= 8 and series.generations[-1].turn == len(chat.turns)
        assert series.control[0] == series.generations[0]
        assert [(one.number, len(one.folded)) for one in series.control[1:]] == [
            (number, 0) for number in range(2, 10)
        ]
        lengths.append(sum(len(one.text.split()) for one in series.generations))
    assert max(lengths) < 1.5 * min(lengths)


def test_readings_cover_over_100_probes_in_requests_that_kept_their_budget():
    readings = recordings.readings()
    assert len({(one.conversation, one.probe) for one in readings}) >= 100
    assert all(one.request.size <= one.request.limits.budget for one in readings)
    assert agreement.reading_table(readings).sum(axis=1).min() >= 50


@pytest.mark.parametrize(
    ("memory", "answer", "row", "column"),
    [
        ("full", "He is biscuit.", agreement.PRESENT, "right"),
        ("full", "Rex", agreement.PRESENT, "wrong"),
        ("full", "unanswerable", agreement.PRESENT, "no answer"),
        (memsim.Window(messages=0), "I don’t know.", agreement.ABSENT, "no answer"),
        (memsim.Window(messages=0), "Biscuit", agreement.ABSENT, "right"),
    ],
)
def test_an_answer_is_marked_apart_from_its_evidence(memory, answer, row, column):
    riya = memsim.example("riya")
    request = memsim.simulate(riya, memory, tokenizer="words").ask(riya.probes[0].question)
    table = agreement.reading_table([Reading("riya", "", riya.probes[0], request, answer)])
    assert table.loc[row, column] == table.to_numpy().sum() == 1


def test_habits_of_a_known_series(monkeypatch):
    def series(*texts):
        return [Generation(n, 1, range(1, 2), text) for n, text in enumerate(texts, 1)]

    made = Series(series("Riya maths", "Riya", "Riya juggles"), series("Riya maths", "Riya"), "")
    monkeypatch.setattr("memsim._released.models_agreement.EXAMPLES", ["riya"])
    monkeypatch.setattr("memsim._released.models_agreement.summaries", lambda *_: {"it": made})
    assert agreement.added_words(memsim.example("riya"), made.generations, 3) == {"juggl"}
    assert agreement.summary_habits().loc["it"].tolist() == [1 / 2, 1 / 3, 1 / 2]


@pytest.mark.slow
def test_your_own_model_takes_the_same_tests_within_the_default_cap(serve):
    pytest.importorskip("openai")
    mock = serve(says("<b>Biscuit</b> $x^$ " * 99))
    model = memsim.Model("<i>mine</i> $^$", mock.url)
    views = [view(model) for view in (summarisers_compared, summary_reader, answers_compared)]
    calls = model.calls
    views[0].set(order=ORDERS[1]), views[1].set(generation=9, chat="work"), views[2].set(example=2)
    assert calls == model.calls == len(mock.bodies)
    pages = "".join(item for view in views for item in view.shown if isinstance(item, str))
    assert "&lt;i&gt;mine" in pages and "<i>" not in pages and "<b>Biscuit" not in pages
    *_, yours = recordings.summaries(model=model).values()
    assert len(yours.generations[0].text.split()) < 70
    right = {one.probe.answers for one in recordings.readings(model=model) if one.right}
    assert right == {("Biscuit",)}


@pytest.mark.slow
def test_the_summary_views_draw_the_chosen_recording():
    view = summarisers_compared().set(order=ORDERS[1])
    drawn = {line.get_label().rpartition(" (")[0]: line for line in view.shown[0].axes[0].lines}
    table = agreement.summary_survival(ORDERS[1]).query("age == 1 and summariser == 'flan-t5-base'")
    assert sorted(drawn) == sorted(SUMMARISERS)
    assert drawn["flan-t5-base"].get_ydata()[0] == pytest.approx(table.kept.mean())
    view = summary_reader().set(generation=20)
    view.set(chat="work", summariser="bart-large-cnn")
    last = len(stored("summaries", "work")["chunks"])
    assert f"generation {last}" in view.shown[0] and "facebook/bart-large-cnn" in view.shown[0]


@pytest.mark.slow
def test_the_answers_view_draws_every_case():
    view = answers_compared()
    for _, memory in view.controls["memory"].options:
        chosen = [one for one in recordings.readings() if memory in ("", one.memory)]
        for _, case in view.controls["case"].options:
            chart, page = view.set(memory=memory, case=case, example=999).shown
            some = any((one.present, one.outcome) == case for one in chosen)
            assert (f"Answered ({case[1]})" if some else "No answer was") in page
        present = [one.right for one in chosen if one.present]
        assert chart.axes[0].patches[0].get_width() == pytest.approx(sum(present) / len(present))


def test_the_lesson_quotes_the_small_models_as_recorded():
    lesson = (Path(__file__).parents[1] / "notebooks" / "11_is_it_true.ipynb").read_text("utf-8")
    present, absent = agreement.reading_table(recordings.readings()).to_numpy()
    assert f"Of the {present.sum()} that had" in lesson and f"in {present[1:].sum()}." in lesson
    assert f"Of the {absent.sum()} that did not, it gave a wrong answer in {absent[2]}," in lesson
    assert recordings.written_by("bart-large-cnn", "companion")[-1] in lesson
    said = str([one.content for one in memsim.example("companion").messages[:9]])
    assert not any(invented in said for invented in ("26", "boyfriend", "children"))
