import memsim
from memsim.models.recorded import replies


def turns_sent(run, question, turn=None):
    return {run.chat.turn_of(passage.start) for passage in run.ask(question, turn).passages}


examples = [memsim.example(name) for name in ("riya", "companion", "work")]
names = ["search", "semantic"] if memsim.has_embedding_model() else ["search"]
small = {name: [memsim.simulate(c, name, 250) for c in examples] for name in names}
keyword = small["search"][0]
assert keyword.explain("How heavy is my pet?", "17.5").causes[0].code == "no shared word"
assert keyword.explain("What does Biscuit weigh?", "17.5").recall == 1
assert keyword.explain("What is my sister called?", "Meghna").recall == 1
assert 6 in turns_sent(keyword, "What am I allergic to?")
assert not turns_sent(keyword, "How heavy is my pet?") | turns_sent(
    keyword, "What is the capital of Peru?"
)

home = examples[0].probes[2]
assert keyword.state("search", 54).ranking(home.question)[0][0].start in home.outdated_evidence
assert keyword.explain(home, turn=54).verdict == "both old and new"
tight = (memsim.simulate(examples[0], "search", budget) for budget in range(160, 60, -10))
verdicts = (run.explain(home, turn=54).verdict for run in tight)
assert next(verdict for verdict in verdicts if verdict != "both old and new") == "outdated"
before, after = replies("address")
assert "Pune" not in str(before.messages) and "live in Bengaluru" in before.text
assert after.turn + 1 == 55 and "Bengaluru" in str(after.messages) and "live in Pune" in after.text

recalls = {}
for name in names:
    assert 79 not in turns_sent(small[name][0], "Make that shorter, please.")
    assert small[name][0].explain("Suggest a snack for the train.", "peanuts").recall == 0
    for each, little in zip(examples, small[name], strict=True):
        few, many = little.scores(), memsim.simulate(each, name, 1000).scores()
        recalls.setdefault(name, []).extend([few.recall.mean(), many.recall.mean()])
if "semantic" in names:
    meaning = small["semantic"][0]
    assert meaning.explain("How heavy is my pet?", "17.5").recall == 1
    assert turns_sent(meaning, "What is the capital of Peru?")
    assert all(a > b for a, b in zip(recalls["semantic"], recalls["search"], strict=True))
    assert min(recalls["semantic"][1::2]) > 0.85

assert keyword.explain(home, turn=54).verdict == "both old and new" and "last week." in after.text


def early(chat):
    return [p for p in chat.probes if p.evidence and p.evidence[-1] < chat.length_after(15)]


found = {
    name: [
        sum(run.scores(n, early(run.chat)).recall.sum() for run in runs) for n in (15, 30, 45, 60)
    ]
    for name, runs in small.items()
}
assert (
    sum(len(early(chat)) for chat in examples) == 34 and found["search"][0] == found["search"][-1]
)
if "semantic" in found:
    assert min(found["semantic"]) > max(found["search"])
    assert found["semantic"][-1] < found["semantic"][0]

shown = room_for(examples[0], home.question, 54).set(count=1).shown[0]
assert shown.count("✓ Sent") == 1 and "User, turn 1. " in shown.partition("✓ Sent")[0]
times = [examples[0].turns[n].messages[0].time for n in (31, 78)]
assert times[1] - times[0] > 60 * 86_400
