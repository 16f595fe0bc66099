import memsim
from memsim.pricing import overview, why_no_dollars
from memsim.widgets.own_chats import OwnChats

example = OwnChats()
if not why_no_dollars():
    ranked = overview(example.chats, example.price)
    top = ranked.iloc[0]
    assert top.turns == ranked.turns.max()
    assert top.dollars / ranked.dollars.sum() > top.turns / ranked.turns.sum()

whole = memsim.simulate(example.chat, "full").turns.sent
assert memsim.simulate(example.chat, "window", 2000).turns.sent.equals(whole)
first_summary = memsim.simulate(example.chat, "summary", 2000).state("summary").generations[0]
assert 0.4 * 2000 < whole[first_summary.turn] < 0.6 * 2000
