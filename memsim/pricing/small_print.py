"""The sentences that must go with a bill, so that nobody takes it for an invoice."""

from datetime import date

from memsim.analysis.run import Run
from memsim.pricing.cache import idle_seconds
from memsim.pricing.price import COARSE_STEP, Price, PriceLike, get_price

NOT_AN_INVOICE = (
    "A transcript or export cannot show what was really billed: it lacks the product's hidden "
    "prompts, reasoning and discarded replies, and a subscription is not charged by the token."
)


def caveats(run: Run, price: PriceLike, *, caching: bool = True) -> list[str]:
    """What to say beside `bill(run, price)`."""
    record = run.billed_requests
    price = get_price(price)
    said = price_caveats(price, run.limits.tokenizer.name, caching)
    if run.unknown_upkeep:
        said.append(f"What {run.memory.name} spent on writing text is unknown, so its bill is too.")
    if refused := sum(packed.overflow for _, packed in run.call_record):
        said.append(
            f"The budget refused {refused:,} of {len(record):,} requests. So that a refusal never "
            "looks cheap, each is priced as if accepted, and the full history as if it had no "
            "limit."
        )
    if price.context_window and (over := sum(p.size > price.context_window for p in record)):
        said.append(
            f"{price.name} takes at most {price.context_window:,} tokens, and would refuse "
            f"{over:,} of these requests. They are priced as if accepted."
        )
    calls = [call for call, _ in run.call_record]
    if caching and price.cache_read is not None and None in idle_seconds(run.chat, calls)[1:]:
        said.append(
            "Turns with no timestamp are taken to follow at once, unless a pause is given. A real "
            f"cache lapses after about {price.cache_lifetime / 60:.3g} idle minutes."
        )
    if run.chat.has_tools and not run.limits.rounds:
        said.append("Tool rounds inside a turn are not billed as further requests; real ones are.")
    return said


def price_caveats(price: Price, tokenizer: str, caching: bool = True) -> list[str]:
    """The part that holds for any run counted with this tokenizer."""
    dated = f" on {price.date}" if price.date else ""
    origin = f"from {price.source}{dated}" if price.source else f"as given{dated}"
    said = [f"Prices for {price.name} are {origin}. Prices and caching terms change."]
    if price.unpriced:
        said.append(price.unpriced)
    if price.hidden_prompt:
        said.append(hidden_note([price.hidden_prompt]))
    if caching and price.is_best_case:
        said.append(best_case_note(price))
    if price.retires and price.chosen:  # a log's own model was not chosen
        tense = "was" if price.retires <= date.today().isoformat() else "is to be"
        said.append(f"{price.name} {tense} retired on {price.retires}: choose a current model.")
    if tokenizer == "words":
        said.append(
            "Words are priced as if they were the provider's tokens, as you asked. "
            "A text has more tokens than words, and can have many times as many."
        )
    elif tokenizer != price.tokenizer:
        own = f"uses {price.tokenizer}" if price.tokenizer else "may count differently"
        said.append(f"Counts use OpenAI's {tokenizer} tokenizer, but {price.name} {own}.")
    return [*said, NOT_AN_INVOICE]


def best_case_note(price: Price) -> str:
    """What to say of a price whose cache step is not published. Empty for any other."""
    if not price.is_best_case:
        return ""
    return (
        f"The interval at which {price.name}'s cache matches is not published, so a simulated bill "
        f"is its best case. An interval of {COARSE_STEP:,} tokens, as GPT-5.5 has, can cost more."
    )


def hidden_note(sizes: list[int]) -> str:
    about = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
    return (
        "The dollars include an estimate of the prompt and tools that a log does not show: about "
        f"{about} a call, on top of the budget."
    )
