import memsim
from memsim.models.recorded import replies
from memsim.widgets.basics import stay

riya = memsim.example("riya")
small = memsim.simulate(riya, "window", 600)
allergy = memsim.Probe("Suggest a snack for the train.", "peanuts")
recalled = small.scores(range(6, len(riya.turns) + 1), [allergy]).recall
assert recalled.is_monotonic_decreasing and set(recalled) == {0, 1}
assert "allerg" not in riya.turns[5 + int(recalled.sum())].question
assert small.explain("What is my dog called?", "Biscuit", turn=33).recall == 1
assert small.explain(allergy, turn=33).causes[0].code == "evicted"
before, after = replies("snack")
assert after.turn == before.turn + 1 and "peanut" in str(before.messages)
assert "peanut" not in str(after.messages) and "allerg" not in after.text
assert "injector" in before.text and "peanut chutney" in after.text

plain, built_in = (memsim.simulate(riya, one, 1000) for one in (memsim.simple.window, "window"))
assert all(plain.request(n).messages == built_in.request(n).messages for n in plain.turns.index)

assert (before.turn + 1, before.budget) == (13, 600) and "Biscuit" in riya.turns[31].question
stays = [lost - said for said, lost in (stay(small, riya.probes[n]) for n in (5, 3, 12, 25, 33))]
assert max(stays) < 1.7 * min(stays)
roomy = (memsim.simulate(riya, "window", budget) for budget in range(3000, 6001, 100))
enough = next(run for run in roomy if run.explain(allergy).recall)
assert enough.turns.sent.sum() > 0.95 * memsim.simulate(riya, "full").turns.sent.sum()
