from itertools import pairwise

import memsim
from memsim.pricing import crossover, get_price, why_no_dollars


def priced(chat, memory, budget=None, price="gpt-6.2-sol", **options):
    return memsim.bill(memsim.simulate(chat, memory, budget), price, **options)


def check_the_example(hers):
    sittings, kept = priced(hers, "full"), priced(hers, "full", stored_history=True)
    assert len(sittings) == 79 and kept.dollars.equals(sittings.dollars)
    assert kept.uploaded.sum() < sittings.uploaded.sum() / 10
    assert priced(hers, "window", 1200).total[79] > sittings.total[79]
    for price in "gpt-5.5", "claude-haiku-4-5":
        window, full = priced(hers, "window", 1200, price), priced(hers, "full", None, price)
        assert window.total[79] < full.total[79]
    free, paid = memsim.compare(hers, "window+facts", [500, 4000], price="gpt-6.2-sol").itertuples()
    assert free.recall < paid.recall and free.dollars < paid.dollars < free.dollars * 95 / 5
    assert paid.dollars > sittings.dollars.sum()
    tier = priced(hers, "window+facts", 4000).sum()
    assert tier.upkeep_dollars < tier.dollars / 20 and tier.cache_read < tier.request / 2
    times = [turn.messages[0].time for turn in hers.turns]
    assert sum(b - a > 7 * 86_400 for a, b in pairwise(times)) == 10
    charges = sittings.filter(like="_dollars").sum()
    assert charges.idxmax() == "cache_write_dollars"


def check_the_windows(chat):
    resent, slides = priced(chat, "full"), priced(chat, "window", 2000)
    drops = priced(chat, memsim.Window(drop=0.25), 2000)
    first, last = crossover(slides, resent)
    assert first < 150 < last < 2000 and resent.request[150] > 3 * 2000
    assert 0.9 < drops.total[150] / resent.total[150] < 1.1 and crossover(drops, resent)[1] < 170
    assert drops.cache_read.sum() / drops.request.sum() > 0.75
    assert priced(chat, "full", pause=360).dollars.equals(resent.dollars)
    slow = priced(chat, "full", None, "claude-sonnet-5-5", pause=360)
    assert (
        slow.total[150] > priced(chat, "full", None, "claude-sonnet-5-5", caching=False).total[150]
    )


def check_the_pauses(chat):
    windows = (memsim.simulate(chat, memsim.Window(drop=drop), 4000) for drop in (0, 0.5))
    runs = [memsim.simulate(chat, "full"), *windows]
    quick, slow = ([memsim.bill(run, "gpt-6.2-sol", pause=s) for run in runs] for s in (60, 3600))
    assert 18 < slow[0].total[1000] / quick[0].total[1000] < 23
    assert 2000 < crossover(quick[1], quick[0])[1] < 4000
    assert quick[2].total[200] < quick[0].total[200]
    assert crossover(slow[1], slow[0]) is None and crossover(slow[2], slow[0]) is None
    assert runs[0].turns.sent[1000] > 10 * 4000


ten = memsim.simulate(memsim.uniform_chat(), tokenizer="words")
assert round(memsim.bill(ten, memsim.Price(1, 4)).dollars.sum() * 1e6) == 5 * (200 + 4 * 200)
usual = get_price("gpt-6.2-sol")
assert (usual.input / usual.cache_read, usual.cache_write / usual.input) == (20, 1.25)
assert get_price("claude-haiku-4-5").cache_minimum == 4096
assert get_price("gpt-5.5").cache_step == 2048
if not why_no_dollars():
    check_the_example(memsim.example("riya"))
    check_the_windows(memsim.generate(2000))
    check_the_pauses(memsim.generate(4000))
    for price in "gpt-5.5", "claude-haiku-4-5":
        ways = [("window", 1000), ("full", None), ("window", 2000)]
        small, whole, large = (priced(memsim.generate(150), *way, price).total[150] for way in ways)
        assert small < whole < large
