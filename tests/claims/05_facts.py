from functools import partial

import memsim
from memsim.models.recorded import answers
from memsim.models.stand_in import extract


def run_of(*sentences):
    messages = [{"role": "user", "content": text} for text in sentences]
    return memsim.simulate(memsim.Conversation.from_messages(messages), "facts", 500)


def store(*sentences):
    return [fact.text for fact in run_of(*sentences).state("facts").stored.values()]


riya = memsim.example("riya")
noted = memsim.simulate(riya, "facts", 500)
by_probe = noted.scores(range(11, 80), riya.probes[:2]).groupby("probe").recall
assert by_probe.min()[0] == 1 and by_probe.max()[1] == 0
assert noted.explain(riya.probes[1]).causes[0].code == "never extracted"
for name, wanted in [("facts", 0), ("window+facts", 1)]:
    assert memsim.simulate(riya, name, 100_000).explain(riya.probes[1]).recall == wanted

assert store("Meghna rang, you know how sisters are.") == []
assert store("My sister is called Meghna.") == ["Has a sister called Meghna"]
tastes = ["I like olives.", "I like olives.", "I don't like olives.", "I like jazz."]
assert [len(store(*tastes[:n])) for n in (1, 2, 3, 4)] == [1, 1, 1, 2]

written = memsim.simulate(riya, "model_facts", 1200)
assert [written.explain(riya.probes[n]).recall for n in (0, 1, 12, 35)] == [1, 1, 0, 0]
edits = written.state("model_facts").changes
assert not any("7294" in edit.text for edit in edits)
deleted = {edit.key: edit.turn for edit in edits if not edit.text}
assert deleted["goa_stay"] == 39
marks = answers().groupby("memory").mark.value_counts()
assert marks["model_facts"].to_dict() == {"right": 94, "no answer": 22}

assert extract("I live in Pune now.") == {"home": "Lives in Pune"}
plain = memsim.simulate(riya, partial(memsim.simple.facts, extract=extract), 500)
assert plain.scores().recall.equals(noted.scores().recall)

homes = [
    "I live in Porto.",
    "I live in Narnia these days.",
    "The removal van got us to Graz at last.",
]
assert store(*homes) == ["Lives in Narnia"]
assert store(*homes, "I live in Graz now.") == ["Lives in Graz"]
assert store(riya.turns[2].question, riya.turns[10].question) == ["Has a dog called Biscuit"]

for name in ("Graz", "Vodafone"):
    move = f"I moved to {name} last month"
    assert store("I live in Porto.", move) == ["Lives in Porto", move]
assert len(store("I was born in 1990.", "I was born in 1991.")) == 2
