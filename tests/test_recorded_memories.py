"""A large model's summaries, facts and compactions, replayed as memories."""

import pytest
from chats import boxes, contents, said

import memsim
from memsim import MemsimError
from memsim.text.recorded import replies, steps


@pytest.mark.parametrize("name", memsim.EXAMPLES)
def test_the_summary_fits_1200_and_folds_at_the_same_turns_in_any_unit(name):
    runs = [
        memsim.simulate(memsim.example(name), "model_summary", 1200, 0, t) for t in (None, "words")
    ]
    tokens, words = (run.state("model_summary").generations for run in runs)
    assert tokens == words and len(words) == 10
    assert [g.text for g in words] == replies(steps(name), "summary/needs/150")
    for turn in runs[0].chat.turns:  # nothing is cut, and nothing falls between
        request = runs[0].request(turn.number)
        assert sorted(n for p in request.passages for n in p.sources) == list(range(1, turn.start))
        assert {p.text for p in request.passages} <= {None, *(g.text for g in words)}


@pytest.mark.parametrize("name", memsim.EXAMPLES)
def test_each_generation_was_written_from_the_last_and_the_messages_that_it_folds(name):
    chat, last = memsim.example(name), "(none)"
    for g in memsim.simulate(chat, "model_summary").state("model_summary").generations:
        prompt = steps(name)[f"summary/needs/150/{g.number}"]["messages"][0]["content"]
        assert last in prompt and all(chat.messages[n].shown in prompt for n in g.folded)
        assert chat.messages[g.folded.stop].shown not in prompt
        last = g.text


def test_recorded_facts_are_replaced_and_deleted_as_the_model_said():
    run = memsim.simulate(memsim.example("riya"), "window+model_facts", 2000)
    booking = "What is my booking number?", "GX48213"
    assert "GX48213" in "".join(run.state("model_facts", 30).fact_store.texts.values())
    assert run.explain(*booking).causes[-1].text == "deleted it at turn 39"
    assert run.explain(*booking, turn=15).recall == 1 and "Pune" in contents(run.ask("Hello"))


def test_recorded_compactions_come_where_they_were_recorded():
    chat = memsim.example("agent")
    tokens, words = (memsim.simulate(chat, "model_compact", None, 0, t) for t in (None, "words"))
    written = tokens.state("model_compact").generations
    assert written == words.state("model_compact").generations
    assert [g.text for g in written] == replies(steps("agent"), "compaction/needs") != []
    assert tokens.calls["sent"].max() < memsim.simulate(chat).calls["sent"].max() / 2


def test_every_series_is_complete():
    series = [f"summary/{prompt}/{words}" for prompt in ("story", "needs") for words in (60, 150)]
    wanted = dict.fromkeys([*series, "facts"], 10) | {"control/needs/150": 9, "control/story/60": 9}
    for name in memsim.EXAMPLES:
        assert {one: len(replies(steps(name), one)) for one in wanted} == wanted
    assert [len(replies(steps("agent"), f"compaction/{p}")) for p in ("story", "needs")] == [3, 3]


@pytest.mark.parametrize("memory", ["summary", "facts"])
def test_a_recording_refuses_what_it_cannot_do_and_says_what_to_use(memory):
    riya, recorded = memsim.example("riya"), f"model_{memory}"
    changed = memsim.Conversation([*riya.messages[:-1], memsim.Message("assistant", "No.")])
    for chat, options in [
        (boxes(3), {}),
        (changed, {}),
        (riya, {"budget": 150}),
        (riya, {"update": (30, recorded)}),
    ]:
        with pytest.raises(MemsimError, match=f"se {memory}"):
            memsim.simulate(chat, recorded, **options)


@pytest.mark.parametrize(
    "text", ["Ich wohne jetzt in Graz und ich habe eine Katze.", "我住在Graz。"]
)
def test_explain_says_when_the_extractor_cannot_read_the_language(text):
    assert "English" in str(memsim.simulate(said(text), "facts").explain("Where?", "Graz"))
