"""Model never goes on from part of a request or part of a reply."""

import json

import pytest
from model_server import refusal, says, simulate, summarise
from model_server import serve_fixture as serve_fixture

import memsim
from memsim import Fact, Message, Model
from memsim.chat.tokens import PREFERRED, cached_tokenizer
from memsim.client.reading import ESTIMATE
from memsim.text.shortening import whole_sentences

pytest.importorskip("openai")

JOBS = {
    "summary": summarise,
    "facts": lambda model: model.extract("I keep bees."),
    "reply": lambda model: model.reply(simulate("window").ask("Well?")),
    "answer": lambda model: model.answer(simulate("window").ask("Well?")),
}
HALF = "pet: bees\nallergy: is not allergic to"
COUNTER = cached_tokenizer(PREFERRED[0]) or ESTIMATE


def saved(folder):
    return list(folder.glob("replies/*"))


def with_usage(usage, content="Bees."):
    status, body, headers = says(content)
    return status, body | {"usage": usage}, headers


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("ending", ["length", "MAX_TOKENS", "model_length"])
def test_a_reply_that_was_cut_off_is_neither_used_nor_saved(serve, tmp_path, job, ending):
    model = Model("m", serve(says(HALF, ending)).url)
    assert "cut off" in refusal(JOBS[job], model)
    assert model.calls == 2 and not saved(tmp_path)


def test_a_reply_that_used_every_token_was_cut_off_whatever_the_server_calls_it(serve):
    model = Model("m", serve(with_usage({"completion_tokens": 9}, HALF)).url, max_tokens=9)
    assert "max_tokens above 9," in refusal(summarise, model)
    assert model.calls == 1


@pytest.mark.parametrize("job", JOBS)
def test_a_long_reply_gets_more_room_and_is_then_not_asked_for_again(serve, job):
    mock = serve(says(HALF, "length"), says("pet: wasps"))
    first = JOBS[job](Model("m", mock.url))
    assert "wasps" in str(first) and JOBS[job](Model("m", mock.url, max_calls=0)) == first
    assert mock.bodies[1]["max_tokens"] == mock.bodies[0]["max_tokens"] + 4000


@pytest.mark.parametrize(
    "response",
    [
        says(None),
        says([]),
        (200, {"choices": [{"message": {"role": "assistant"}, "finish_reason": "stop"}]}, {}),
        says("<think>They keep bees.</think>"),
        says("", reasoning="They keep bees."),
        says("", "tool_calls", tool_calls=[{"id": "1"}]),
    ],
)
def test_no_content_is_not_taken_for_no_facts(serve, tmp_path, response):
    model = Model("m", serve(response, says("pet: bees")).url)
    assert "empty reply" in refusal(model.extract, "I keep bees.")
    assert not saved(tmp_path)
    assert model.extract("I keep bees.") == [Fact("pet", "pet: bees")]


@pytest.mark.parametrize("stored", ["", "(cut short)"])
def test_a_stored_failure_is_asked_for_again(serve, tmp_path, stored):
    model = Model("m", serve(says(""), says("pet: bees")).url)
    assert model.extract("I keep bees.") == model.extract("I keep bees.") == []
    (file,) = saved(tmp_path)
    file.write_text(json.dumps({"format": 1, "model": "m", "reply": stored}), encoding="utf-8")
    assert model.extract("I keep bees.") == [Fact("pet", "pet: bees")]


@pytest.mark.parametrize(
    ("kept", "dropped"),
    [
        ("Riya teaches.", " She is not allergic to cats."),
        ("- Teaches maths\n- Has a dog", "\n- Is not allergic to cats"),
        ("job: teacher", "\nallergy: not to cats"),
        ("Riya teaches.", "\nShe is not allergic to:\n- cats"),
        ("Riya teaches.", " She is not allergic to\ncats."),
        ("Riya teaches.", " She saw Dr. Rao."),
        ("Riya teaches.", " She paid approx. ten."),
        ("1. Teaches.", "\n2. Runs daily."),
        ("用户住在北京。", "她对猫不过敏。"),
        ("", "She is not allergic to cats."),
    ],
)
def test_a_text_is_cut_only_where_a_claim_ends(kept, dropped):
    text = kept + dropped
    assert whole_sentences(text, len(text), len) == text
    for limit in range(len(kept), len(text)):
        assert whole_sentences(text, limit, len) == kept


def test_long_output_loses_whole_sentences(serve):
    sentence = "She is not allergic to cats. "
    model = Model("m", serve(says(sentence * 500)).url)
    run = simulate(model.memory("summary"), reserve=20)
    assert run.turns.sent.max() <= 380 and not run.turns.overflow.any()
    assert all(one.text.endswith("cats.") for one in run.state("summary").generations)
    assert model.reply(run.ask("Well?")) == (sentence * 3).strip()


def test_output_with_no_sentence_that_fits_is_refused(serve):
    model = Model("m", serve(says("and so on " * 2000)).url)
    assert "Raise the budget" in refusal(simulate, model.memory("summary"))
    assert "larger reserve" in refusal(model.reply, simulate("window", reserve=20).ask("Well?"))


def counting(rate=1.0, context=10**6, report=lambda read: {"prompt_tokens": read}):
    """A server with `rate` tokens for each of ours. It cuts a request as Ollama does."""

    def size(messages):
        return round(rate * COUNTER.request_size(map(Message.from_dict, messages)))

    def respond(body):
        messages = list(body["messages"])
        while size(messages) > context and len(messages) > 2:
            del messages[1]  # the oldest after the system prompt
        return with_usage(report(min(size(messages), context)))

    return respond


def long_request(budget=600):
    return simulate("window", budget).ask("Who am I?")


def size_of(request):
    return COUNTER.request_size(map(Message.from_dict, request.messages))


def cached_within(read):
    return {"prompt_tokens": read, "prompt_tokens_details": {"cached_tokens": read // 3}}


@pytest.mark.parametrize("share", [0.3, 571 / 777, 0.9])
@pytest.mark.parametrize("rate", [0.85, 1, 1.05])
@pytest.mark.parametrize("report", [lambda read: {"prompt_tokens": read}, cached_within])
def test_a_request_that_the_server_cut_is_refused(serve, tmp_path, share, rate, report):
    request = long_request()
    model = Model("m", serve(counting(rate, int(share * rate * size_of(request)), report)).url)
    assert "OLLAMA_CONTEXT_LENGTH" in refusal(model.reply, request)
    assert not saved(tmp_path)


def test_a_run_stops_at_the_first_summary_whose_request_was_cut(serve):
    model = Model("m", serve(counting(context=571)).url)
    assert "read only 571 of" in refusal(simulate, model.memory("summary"), 2400)


def test_a_cut_is_noticed_on_a_server_whose_counts_run_high(serve):
    request = long_request()
    model = Model("m", serve(counting(1.25, size_of(request) * 11 // 10)).url)
    assert model.reply(long_request(400)) == "Bees."
    assert "cut a request" in refusal(model.reply, request)


def test_a_cut_is_noticed_with_no_vocabulary(serve, monkeypatch):
    monkeypatch.setattr("memsim.client.reading.cached_tokenizer", lambda name: None)
    request = long_request()
    cutting = serve(counting(context=size_of(request) * 571 // 777))
    assert "cut a request" in refusal(Model("m", cutting.url).reply, request)
    assert Model("m", serve(counting()).url).reply(request) == "Bees."


@pytest.mark.parametrize(("rate", "calls"), [(0.85, 3), (0.9, 3), (1, 2), (1.3, 2)])
def test_another_tokenizer_is_no_alarm_and_costs_at_most_one_call(serve, rate, calls):
    model = Model("m", serve(counting(rate)).url)
    assert model.reply(long_request()) == model.reply(long_request(900)) == "Bees."
    assert model.calls == calls


@pytest.mark.parametrize("share", [0.3, 0.5, 0.95, 1])
@pytest.mark.parametrize(
    "field",
    [
        lambda cached: {"prompt_tokens_details": {"cached_tokens": cached}},
        lambda cached: {"cache_read_input_tokens": cached},
        lambda cached: {"cache_creation_input_tokens": cached},
    ],
)
def test_cached_tokens_that_are_reported_apart_are_no_alarm(serve, share, field):
    def report(read):
        return {"prompt_tokens": read - int(share * read)} | field(int(share * read))

    assert Model("m", serve(counting(report=report)).url).reply(long_request()) == "Bees."


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0}, {"prompt_tokens": None}])
def test_a_server_that_gives_no_count_is_believed(serve, usage):
    assert Model("m", serve(with_usage(usage)).url).reply(long_request()) == "Bees."


def test_a_count_that_never_changes_is_compared_with_ours(serve):
    request = long_request()
    near, far = (with_usage({"prompt_tokens": size_of(request) * n // 777}) for n in (700, 571))
    assert Model("m", serve(near).url).reply(request) == "Bees."
    assert "cut a request" in refusal(Model("m", serve(far).url).reply, request)


def test_a_summary_that_is_refused_is_not_saved(serve):
    mock = serve(says("Riya, maths teacher, " * 400))
    for calls in 1, 2:
        with pytest.raises(memsim.MemsimError, match="Not even the first sentence"):
            memsim.simulate(
                memsim.example("riya"), memsim.Model("m", mock.url).memory("summary"), 900
            )
        assert len(mock.bodies) == calls
