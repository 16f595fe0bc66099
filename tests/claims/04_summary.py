from functools import partial

import memsim
from memsim.models import details, recorded
from memsim.models.stand_in import summarise
from memsim.text.recorded import replies, steps


def counts(rows, step):
    """For each line, how many details each recording has at that step."""
    kept = rows[rows.step == step].groupby(["line", "recording"]).kept.sum()
    return {line: kept[line].tolist() for line in rows.line.unique()}


for series in details.CHAINS:
    texts = replies(steps("riya"), series)
    assert [n for n, text in enumerate(texts, 1) if "GX48213" in text] == [2, 3, 4]
    assert all("Meghna" in text for text in texts[1:])
assert "back from" in recorded.generations("riya")[4].text
riya = memsim.example("riya")

said, kept = (counts(details.by_kind(), age) for age in (0, 5))
assert said["standing"] == [24] * 3 and said["gist"] == [17] * 3 and kept["standing"] == [23] * 3
assert set(kept["gist"]) == set(kept["number"]) == {2, 4} and set(kept["name"]) == {6, 7}
first = counts(details.by_kind(), 1)
assert first["gist"] == [16] * 3 and set(first["number"]) == {11, 12}
for series in ("needs/60", "story/60", "story/150"):
    kept = counts(details.by_kind([f"summary/{series}"]), 5)
    assert kept.pop("standing")[0] / 24 > 2 * max(kept.values())[0] / 17
assert (kept["gist"], kept["number"]) == ([3], [0])

said, kept = (counts(details.reworded(), step) for step in (0, 7))
assert [sum(said["retold"]), sum(kept["retold"]), sum(kept["continued"])] == [121, 120, 70]
retold = [replies(steps(name), f"reword/{n}") for name in memsim.EXAMPLES for n in (1, 2, 3)]
assert round(sum(len(text.split()) for texts in retold for text in texts) / 63) == 156
assert "No long-distance buses" in recorded.generations("riya")[2].text
assert "gets sick on long bus journeys" in retold[0][-1]

rows = details.repeated()
assert len(rows.query("step == 10 and line == 'asked'")) == 153
kept = {line: sum(each) for line, each in counts(rows, 10).items()}
assert kept == {"asked": 152, "mentioned": 28, "alone": 27} and counts(rows, 8)["asked"][0] == 29
others = (
    details.marks(f"repeat/asked/{n}/{half}").query(f"generation == 10 and half == '{other}'")
    for n in (1, 2, 3)
    for half, other in ("ab", "ba")
)
assert sum(each.kept.sum() for each in others) == 18

found = []
for share in (3, 8):

    def shorter(old, limit, share=share):
        return summarise(old, limit * 3 // share)

    run = memsim.simulate(
        riya, memsim.Stateful(partial(memsim.simple.summary, summarise=shorter)), 800
    )
    found.append(run.scores().recall.mean())
assert found[0] > found[1]
