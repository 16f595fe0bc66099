"""Names that `memsim.exercises.bill` once defined, and still answers to."""

from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.bill import money
from memsim.chat.conversation import Conversation
from memsim.pricing import bill, crossover, get_price
from memsim.pricing.cache import idle_seconds
from memsim.pricing.price import PriceLike
from memsim.widgets.bill import BUDGET, FREE, PAID, PAYING, TIERS_MEMORY, TURNS, USUAL_PRICE
from memsim.widgets.predict import Question

MULTIPLE = Question(
    "With output at four times the price of input, how many times as large is the bill?",
    answer=5,
    unit="times",
    why="Re-sending multiplies the input, but the model writes its 200 words of answers once "
    "either way, and those are the dear ones: (4,200 + 4 × 200) ÷ (200 + 4 × 200) = 5. "
    "**Add turns**, and the input takes over again.",
)


def costliest_turn(run: Run, price: PriceLike) -> Question:
    terms, billed = get_price(price), bill(run, price)
    turn = int(billed["dollars"].argmax()) + 1
    dearest = billed.iloc[turn - 1]
    lapsed = (idle_seconds(run.chat)[turn - 1] or 0) > terms.cache_lifetime
    choices = ["The last one", "One just after a break", "Another one"]
    why = f"It is turn {turn} of {len(billed)}, at {money(dearest['dollars'])}. "
    if lapsed and terms.cacheable(dearest["shared"]):
        answer = choices[1]
        why += (
            "The cache lapsed during the break, so none of that request got the discount. "
            "While the cache lasts, a prefix that has reached the minimum size is a cheap read."
        )
    else:
        answer = choices[0] if turn == len(billed) else choices[1] if lapsed else choices[2]
        why += "A lapsed cache is not the cause here. The chart shows what it was charged for."
    return Question("Which turn costs most?", answer, why, choices)


def smaller_bill(chat: Conversation) -> Question:
    turns = min(TURNS, len(chat.turns))
    full = bill(simulate(chat, "full"), USUAL_PRICE)
    window = bill(simulate(chat, "window", BUDGET), USUAL_PRICE)
    resent, slid = full["total"][turns], window["total"][turns]
    choices = ["Re-sending everything", "The window", "They are equal"]
    if resent < slid:
        answer = choices[0]
        why = (
            "Once the window has filled it slides: nearly every turn drops its oldest messages, so "
            "the request begins differently and the cache misses. `full` only adds at the end, so "
            "nearly all of it is read at a tenth of the price.\n\n"
            "That cannot last, since `full` keeps growing. "
        )
        dearer = crossover(window, full)
        if dearer and dearer[1] < len(full):
            why += "**Drag Turns up to find where it overtakes the window.** "
        why += (
            "The third line is the fix: that window drops a quarter of itself at once, and then "
            "keeps its beginning for many turns. The catch is that after a drop it holds less."
        )
    elif resent > slid:
        answer = choices[1]
        why = "In this chat, the window saves more by sending less than it loses to cache misses."
    else:
        answer, why = choices[2], "This chat never outgrows the budget. Try a longer one."
    return Question(f"Which has the smaller bill after {turns} turns?", answer, why, choices)


def dearer_tier(chat: Conversation) -> Question:
    free, paid = (
        bill(simulate(chat, TIERS_MEMORY, budget), USUAL_PRICE)["dollars"].mean()
        for budget in (FREE, PAID)
    )
    choices = ["The free tier", "The paid tier"]
    return Question(
        f"Free users get a budget of {FREE:,}. The {PAYING}% who pay get {PAID:,}. "
        "Which tier costs more in all?",
        choices[bool(paid * PAYING > free * (100 - PAYING))],
        f"A paid turn costs {paid / free:.1f} times as much as a free one, and there are "
        f"{(100 - PAYING) / PAYING:.0f} free users to each who pays. **Give them the paid "
        "budget**, and see what each paying user must then cover. That is one reason why a free "
        "tier may forget sooner.",
        choices,
    )
