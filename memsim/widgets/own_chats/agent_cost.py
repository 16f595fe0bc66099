"""Where an agent's money went, and the one change that would have saved most."""

import math

from memsim.chat.log import SUB_AGENT
from memsim.chat.tokens import get_tokenizer
from memsim.pricing import beside_log
from memsim.pricing.gaps import roughly
from memsim.pricing.logged import dollars_of, money, why_unknown
from memsim.pricing.saving import LEAST_KEPT, LEAST_SAVED, Replay, Sweep
from memsim.pricing.spending import by_charge, cache_misses
from memsim.widgets.bars import Bar, bars
from memsim.widgets.losses import titled
from memsim.widgets.markup import fold, joined, lead, paragraph, quiet, text, unit
from memsim.widgets.own_chats.parts import listing
from memsim.widgets.own_chats.replays import Replays
from memsim.widgets.screen import Shown
from memsim.widgets.small_print import without_code_names

CHANGES = {
    "window": "keep only the latest {}",
    "window (drop=0.5)": "drop the older half of the history whenever it reaches about {}",
    "clear": "clear old tool results on every call, from about {}",
    "clear (in_steps)": "clear old tool results whenever a request reaches about {}",
    "compact": "compact at about {}",
}
MEANS = {"compact": "To compact is to replace the older messages with a summary."}
UNCOUNTED = "It may also lose an early instruction, which we cannot count."
SPENT_ON = {
    "cache_write": "cache writes",
    "cache_read": "cache reads",
    "input": "ordinary input",
    "output": "the model's replies",
}
CACHE = (
    "Every call sends the whole history again, so the provider keeps it for a while in a cache. "
    "A cache read uses that copy, at a large discount. A cache write puts text there, and can cost "
    "more than ordinary input. When the cache misses, the whole history is paid for afresh."
)
RULE = (
    "A smaller budget nearly always saves more and loses more. So we choose the cheapest replay "
    f"that fits every request, saves at least {LEAST_SAVED:.0%}, and still sends {LEAST_KEPT:.0%} "
    "of the reused ids, paths and numbers that the agent's own way sends. Clearing starts at half "
    "of the budget, and compaction at three quarters. Simple rules write the summaries."
)
COMPACTED = (
    "This agent has compacted already. So in place of the full history, we compare with a replay "
    "that compacts at about {}, and that itself loses {:,} of the reused details."
)
ABOUT_MISSES = (
    "A cache misses after a long pause, or when the agent changes the start of its request, such "
    "as its instructions or its tools. If pauses are not the cause, look for an update to the "
    "agent, or ask its makers. A smaller request would also make each miss cheaper, which our "
    "replays leave out."
)
UNKNOWN = "A replay's bill is unknown, so no memory can be called the cheapest."


def where_it_went(replays: Replays) -> list[Shown]:
    """By the log's own figures. A chat that is no log has none."""
    if not (log := replays.chat.log):
        return []
    price = replays.picked_price
    name = f"“{replays.chat.title:.60}”"
    charges = by_charge(log, price)
    unknown = " ".join(why_unknown(log, price))
    if not charges:
        said = f"The log of {name} does not say what it cost."
        return [joined([lead(said), quiet(unknown if log.ledger else "")])]
    total = sum(charges.values())
    largest = next(iter(charges))
    said = f"{name} cost {'at least ' * math.isnan(dollars_of(log, price))}{money(total)}"
    if largest not in SPENT_ON:
        return [joined([lead(f"{said}. Its log does not say on what."), quiet(unknown)])]
    said += f", and {charges[largest] / total:.0%} of that went on {SPENT_ON[largest]}."
    listed = "These are the log's own figures. With a subscription, this is not what you paid."
    explained = paragraph(CACHE if {"cache_read", "cache_write"} & {*charges} else "")
    lanes = [
        Bar(SPENT_ON.get(name, "other"), "full", spent, f"{money(spent)} ({spent / total:.0%})")
        for name, spent in charges.items()
    ]
    return [lead(said), bars(lanes), explained, quiet(f"{unknown} {listed}".strip())]


def advice(replays: Replays) -> tuple[list[str], str]:
    """What to change, and a fold with every replay that was tried."""
    found = replays.sweep(replays.price.price)
    before = found.as_it_was
    if math.isnan(before.dollars):
        return [lead(UNKNOWN), paragraph("Choose a model under Prices to replay it as that.")], ""
    missed = _misses(replays, found)
    said = [*missed, paragraph(_unlike_the_log(replays))]
    if best := found.best():
        opening = "Of the memories, the best change" if missed else "The best change"
        doubt = "" if best.uses else ", but we cannot tell what that loses"
        said.append(lead(f"{opening} is to {_change(best)}{doubt}."))
        said += [paragraph(_outcome(found, best)), quiet(_in_the_agents_count(replays, best))]
    elif cheapest := found.best(least_kept=0):
        said.append(lead("Keep the memory as it is: none saves much here without losing much."))
        said.append(
            paragraph(f"The cheapest way is to {_change(cheapest)}. {_outcome(found, cheapest)}")
        )
    elif found.tried:
        said.append(lead(f"Keep the memory as it is: no other would save even {LEAST_SAVED:.0%}."))
    else:
        said.append(lead("This session is too short for a change of memory to matter."))
    if before.budget and found.tried:
        said.append(paragraph(COMPACTED.format(_size(before), len(before.lost))))
    rows = [
        [titled(one.memory), f"{one.budget:,}" if one.budget else "none", money(one.dollars)]
        + [f"{len(one.lost):,} of {one.uses:,}", f"{one.refused:,}"]
        for one in [before, *found.tried]
    ]
    header = ["memory", "budget", "cost", "reused details lost", "requests too large"]
    return said, listing("How we chose, and every replay", header, rows, RULE)


def reconciled(replays: Replays) -> str:
    if not replays.chat.log:
        return ""
    report = without_code_names(str(beside_log(replays.chat, replays.picked_price)))
    title = "The costliest turns and tools, and why the log and a replay differ"
    return fold(title, f"<pre>{text(report, 20_000)}</pre>")


def _misses(replays: Replays, found: Sweep) -> list[str]:
    """Said first, if the real cache's misses cost more than any replay saves."""
    log = replays.chat.log
    if not log or log.total:
        return []
    missed = cache_misses(replays.chat, log, replays.picked_price)
    cheapest = found.best(least_kept=0)
    most_saved = found.saved(cheapest) if cheapest else LEAST_SAVED * found.as_it_was.dollars
    if missed.dollars <= most_saved:
        return []
    when = "".join(
        f"Of those {missed.calls:,}, {n:,} came {what}. " for what, n in missed.when.most_common()
    )
    count = f"The cache missed on {missed.calls:,} of the {len(log.calls):,} calls"
    return [
        lead(f"Look at the cache first: its misses cost {missed.amount}."),
        paragraph(f"That is part of the total above. {count}. {when}".strip()),
        quiet(ABOUT_MISSES),
    ]


def _change(replay: Replay) -> str:
    return CHANGES[replay.memory].format(_size(replay))


def _size(replay: Replay) -> str:
    return f"{roughly(replay.acts_at):,.0f} {unit(get_tokenizer())}"


def _outcome(found: Sweep, replay: Replay) -> str:
    """What a change saves, and what it loses."""
    before = found.as_it_was.dollars
    saving = (
        f"{MEANS.get(replay.memory, '')} “{titled(replay.memory).capitalize()}” acts at that size "
        f"when its budget is {replay.budget:,}. In our replays, it takes the bill from "
        f"{money(before)} to {money(replay.dollars)}, "
        f"a saving of {1 - replay.dollars / before:.0%}."
    ).lstrip()
    if not replay.uses:
        return f"{saving} The agent reused no id, path or number, which is what we count."
    examples = ", ".join(f"“{value:.60}”" for value in list(dict.fromkeys(replay.lost))[:3])
    # Clearing blanks only the tools' results, so it keeps all that the user said.
    unseen = "" if replay.memory.startswith("clear") else f" {UNCOUNTED}"
    return (
        f"{saving} It loses {len(replay.lost) or 'none'} of the {replay.uses:,} ids, paths and "
        f"numbers that the agent went on to reuse{examples and ', such as '}{examples}.{unseen}"
    )


def _in_the_agents_count(replays: Replays, replay: Replay) -> str:
    """The size at which to make the change, as the agent would count it."""
    log, calls = replays.chat.log, replays.whole.calls
    logged = calls["logged"][calls["sent"] >= replay.acts_at].dropna()
    if not log or log.compactions or not len(logged):
        return ""
    ours, theirs = roughly(replay.acts_at), roughly(logged.iloc[0])
    return f"The agent counts tokens in its own way: our {ours:,.0f} is about {theirs:,.0f} to it."


def _unlike_the_log(replays: Replays) -> str:
    """Why a replay's bill differs from the log's own."""
    if not (log := replays.chat.log) or not log.billed:
        return ""
    has_helpers = any(call.kind == SUB_AGENT for call in log.ledger)
    return (
        "Next, we replayed the session under other memories. A replay gets every discount that it "
        f"could{', and leaves out the sub-agents' * has_helpers}, so its bill is not the log's. "
        "Compare the replays only with each other."
    )
