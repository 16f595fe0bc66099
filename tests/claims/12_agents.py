import memsim
from memsim import ClearTools, Compact, Facts, ModelCompact
from memsim.pricing import why_no_dollars
from memsim.widgets import agents as show


def replay(memory, budget=None):
    return memsim.simulate(memsim.example("agent"), memory, budget)


def cost(run, price="gpt-6.2-sol", **options):
    return memsim.bill(run, price, **options).dollars.sum()


whole, needs, story = replay("full"), replay(ModelCompact()), replay(ModelCompact("story"))
assert whole.turns.calls[4] == 40 and whole.parts["tool output"][4] > whole.turns.sent[4] * 0.7
five = show.replayed(whole.chat, ["window", "clear", "clear (in_steps)", "model_compact"])
_, turns, each, steps, compacted = five.values()
budget = turns.limits.budget
halved = replay("window (drop=0.5)", budget)
assert budget < 0.6 * whole.calls.sent.max()
assert not any(run.calls.overflow.any() for run in [*five.values(), halved])
assert min(five.values(), key=lambda run: run.calls.sent.sum()) is each

top, written = int(needs.calls.sent.max()), needs.state("model_compact").generations
room = max(memsim.get_tokenizer().count(g.text) for g in written)
stand_in = Compact(top, top // 6, room)
ruled, noted = replay(stand_in), replay(stand_in + Facts(lambda message: [message]))

for cleared in each, steps:
    assert show.lost(cleared, show.details(cleared, "tool"))
    assert not show.lost(
        cleared, show.details(cleared, "user") + show.details(cleared, "assistant")
    )
for run in needs, story:
    assert len(run.state("model_compact").generations) == 3
    assert not run.reused.query("value == 'CS-88213' and turn == 6").kept.all()


def instructions_kept(run):
    needed = show.INSTRUCTIONS.items()
    return [
        name for name, (n, turn) in needed if run.explain(run.chat.probes[n], turn=turn - 1).recall
    ]


kept = [len(instructions_kept(r)) for r in (needs, story, noted, each, turns)]
assert kept == [2, 2, 2, 2, 0] and "The aside" not in instructions_kept(ruled)

for plain, in_steps in (memsim.simple.clear, False), (memsim.Stateful(memsim.simple.clear), True):
    built_in = replay(ClearTools(trigger=top, in_steps=in_steps))
    assert replay(plain, top).calls.sent.equals(built_in.calls.sent)

if not why_no_dollars():
    assert max(five.values(), key=cost) is each and cost(turns) > cost(whole)
    assert cost(each, "gpt-5.5") < cost(whole, "gpt-5.5")
    for prices in show.PRICES:
        assert max(cost(run, prices) for run in (steps, compacted)) < 1.1 * cost(whole, prices)
        assert cost(halved, prices) < cost(turns, prices)
    uncached = sorted(five.values(), key=lambda run: cost(run, caching=False))
    assert uncached[0] is each and uncached[-1] is five["full history"]
    for run in five.values():
        assert memsim.bill(run, "gpt-6.2-sol", by="call").query("turn == 4").cache_read.iloc[0] == 0
