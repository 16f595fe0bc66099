import memsim
from memsim.pricing import why_no_dollars
from memsim.widgets.hybrids import with_persona

examples = [memsim.example(name) for name in ("riya", "companion", "work")]
riya, three = examples[0], "window+facts+search"
allergy = riya.probes[3]
assert memsim.simulate(riya, "window+summary+facts+search", 800).scores().recall.min() == 0
small = memsim.simulate(riya, three, 300)
assert small.explain(allergy, turn=46).recall == 1
turtles = small.explain("What wildlife did we see on holiday?", "turtles", turn=46)
assert [c.code for c in turtles.causes] == ["evicted", "never extracted", "no shared word"]

halves = memsim.Hybrid("window", "facts+search")
short, long = (memsim.simulate(with_persona(examples[1], n), halves, 800) for n in (20, 560))
kept = long.parts.sum() / short.parts.sum()
assert kept["system"] > 1 == kept["question"] and max(kept["window"], kept["search"]) < 0.5
assert 0.5 < long.scores().recall.mean() / short.scores().recall.mean() < 1

for before, after in [("window+facts", "window+search"), ("window+search", "window+facts")]:
    updated = memsim.simulate(riya, before, 800, update=(40, after))
    assert memsim.simulate(riya, before, 800).explain(allergy).recall == 1
    assert updated.scores([38, 39, 79], [allergy]).recall.tolist() == [1, 0, 0]
    assert not updated.turns.overflow.any()
assert (
    memsim.simulate(riya, "window+facts", 800, update=(40, "window+search"))
    .explain(riya.probes[0])
    .recall
    == 1
)

assert memsim.simulate(riya, "window+model_summary+model_facts+search", 2400).scores().recall.any()


assert small.explain("What did the forest guard show us?", "hatchlings", turn=46).recall == 1
assert memsim.simulate(riya, "window+facts", 800).explain(riya.probes[0], turn=38).recall == 1
assert memsim.simulate(riya, "model_facts", 1200).explain(riya.probes[24], turn=46).recall == 1
if not why_no_dollars():
    rivals = ["full", "window", "model_summary", "model_facts", "search", three]
    table = memsim.compare(examples, rivals, 1200, price="gpt-6.2-sol")
    means = table.groupby("memory")[["dollars", "total", "recall"]].mean()
    assert list(means.index[means.dollars < means.dollars["full"]]) == ["search"]
    assert 0.4 < means.total["window"] / means.total["full"] < 0.6 and means.recall["search"] < 0.7
    mixed = memsim.bill(memsim.simulate(riya, three, 1200), "gpt-6.2-sol")
    assert mixed.cache_read.sum() < 0.1 * mixed.request.sum() and mixed.request.tail(40).min() > 900
    for price in "claude-haiku-4-5", "gpt-5.5":
        table = memsim.compare(examples, ["full", "window"], 1200, price=price)
        assert table.groupby("memory").dollars.sum().idxmin() == "window"

if memsim.get_tokenizer().framed:
    recorded = memsim.simulate(riya, "window+model_summary+model_facts+search", 2400)
    sent = sum(one.mechanism == "model_facts" for one in recorded.ask(allergy.question).passages)
    assert sent < len(recorded.state("model_facts").stored)

explained = ([run.explain(probe) for probe in run.chat.probes] for run in (short, long))
roomy, tight = (
    sum(c.code == "sent" for one in each for c in one.causes if c.mechanism == "search")
    for each in explained
)
assert tight > 0.75 * roomy
