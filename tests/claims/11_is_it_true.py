from memsim.models import recorded
from memsim.text.recorded import steps

marked = recorded.answers().eval("right = mark == 'right'")
absent, present = marked.groupby("recall").right.mean()
assert absent < 0.2 and present == 1
assert "say what about me you took into account" in str(steps("riya")["answers/window"])
means = marked.groupby("memory")[["recall", "right"]].mean()
gap = means.right - means.recall
assert list(means.recall.rank()) == list(means.right.rank())
assert gap.min() > 0 and gap["window"] > 2 * gap.drop("window").max()
lucky = marked.query("memory == 'window' and right and recall == 0")
assert (lucky.kind == "preference").mean() > 0.5
for memory, question, recall, words in [
    ("model_summary", "What is my daily commute like?", 0, "You cycle"),
    ("window", "What subject do I teach?", 0, "Prime Suspects"),
    ("window", "Suggest a snack for the train.", 0, "banana"),
    ("window", "What should I order at the pub on Friday?", 0, "alcohol in these questions"),
]:
    (row,) = marked[(marked.memory == memory) & (marked.question == question)].itertuples()
    assert row.recall == recall != row.right and words in row.answer
sizes = {memory: len(str(recorded.history("riya", memory))) for memory in recorded.ANSWERED}
assert sizes.pop("model_summary") < 0.6 * min(sizes.values())
assert (marked.query("mark == 'wrong'").kind == "preference").mean() > 0.5
assert (marked.query("kind == 'name'").eval("recall == right")).all()
gists = marked.query("kind == 'gist'").groupby("memory")
assert (gists.recall.mean() < gists.right.mean()).all()

assert len(marked) == 348 and (marked.query("recall == 0").mark == "no answer").mean() > 0.5
