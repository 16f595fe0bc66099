"""What lessons 1 to 3 ask the learner to predict. An answer that an edit can change is computed."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from memsim.analysis.run import Run
from memsim.chat.conversation import Probe
from memsim.chat.tokens import get_tokenizer
from memsim.core.request import Request
from memsim.widgets.basics import stay
from memsim.widgets.markup import unit
from memsim.widgets.predict import Question

if TYPE_CHECKING:
    import pandas as pd


def messages_sent(request: Request) -> Question:
    parts = [entry.part for entry in request.entries]
    earlier = len(parts) - parts.count("system") - 1
    prompt = "a **system prompt** that the user never sees, " * ("system" in parts)
    return Question(
        f"on turn {request.turn} the user sends one new message. How many does the model receive?",
        len(parts),
        f"That is {prompt}{earlier} from earlier in the chat, and the new one. Chatting does not "
        "change or train the model. It reads one **request**, writes a reply, and keeps nothing. "
        "It knows a name only when the app sends that again.\n\n"
        "Drag the slider, and watch the request change.",
        unit="messages",
    )


ON_SCREEN = Question(
    "when the chat outgrows the budget, what does the user see change on their screen?",
    "Nothing",
    "The app sends only a **window** of the latest turns, and the older ones stay on the screen. "
    "We grey whatever is not sent. A real app shows it like any other message. Try these:\n\n"
    "1. Untick **Leave out the oldest turns to fit**. A request that is too large is refused.\n\n"
    "2. Tick it again, and untick **Pin the system prompt**. Unpinned, it is the oldest message, "
    "so it is the first one lost.\n\n"
    "3. Raise **Tool definitions**. They take from the same budget, as images do.",
    ["A warning appears", "Old messages vanish", "Nothing"],
)


def words_sent(table: "pd.DataFrame") -> Question:
    total, typed = int(table["total"].iloc[-1]), int(table["naive"].iloc[-1])
    times = f", **{total / typed:.1f} times** what you typed" if typed else ""
    return Question(
        f"over {len(table):,} turns you type {typed:,} words. How many is the model sent in all?",
        total,
        f"The model is sent {total:,} words{times}. `sent` is one turn's request, and `total` is "
        "the running total. `naive` is the total if each request held only your message.\n\n"
        "Turn 1's request has no answer in it. An answer is output, and becomes input only when "
        "the next turn sends it back.",
        unit="words",
    )


TWICE_AS_LONG = Question(
    "the ten-word chat runs for 40 turns instead of 20. What happens to the total sent?",
    "About four times as much",
    "Each turn sends one more exchange than the last, so the cost of a turn grows in a straight "
    "line. The total adds up that line, so it grows with the **square** of the length. Move "
    "**Turns** to 40 and see.",
    ["About twice as much", "About four times as much", "About eight times as much"],
)

SHAPE = Question(
    "once one of these takes effect, what shape does the running total have?",
    "A roughly straight line",
    "Each one puts a ceiling on what a turn sends. Every turn still costs something, so the total "
    "keeps rising, but no longer curves upward. Each pays by forgetting, as the next lessons show.",
    ["It levels off", "A roughly straight line", "It still curves upward"],
)


def most_tokens(texts: Mapping[str, str]) -> Question:
    asked, tokenizer = "which of these has the most tokens for each word?", get_tokenizer()
    if not tokenizer.framed:
        why = "No vocabulary is installed, so only words can be counted. See `memsim doctor`."
        return Question(asked, "No way to tell", why, [*texts, "No way to tell"])
    rates = {
        name: tokenizer.count(text) / max(len(text.split()), 1) for name, text in texts.items()
    }
    listed = ", ".join(f"{name} {rate:.1f}" for name, rate in rates.items())
    why = f"Tokens for each word: {listed}. The higher that is, the fewer words a budget holds."
    return Question(asked, max(rates, key=rates.__getitem__), why, list(texts))


AGEING = Question(
    "what happens to a detail as it gets older?",
    "It goes all at once",
    "A dot marks where an answer is said. While a bar lasts, the answer is sent word for word. "
    "Then it is gone: there is no fading, only a **cliff**, and a name is no safer than a date. "
    "A row comes back only if the thing is said again.\n\n"
    "Raise the budget and the cliff comes later, or not before the chat ends. A limit on the "
    "number of messages does the same job, and the tighter of the two limits wins.",
    ["It fades slowly", "It goes all at once", "Only the unimportant ones go"],
)


def how_long(run: Run, probe: Probe) -> Question:
    choices = ["Not even one turn", "1 to 10 turns", "11 turns or more", "To the end of the chat"]
    said, lost = stay(run, probe)
    budget = run.limits.budget
    limit = f"a budget of {budget:,} {unit(run)}" if budget else "no budget"
    asked = (
        f"“{probe.answers[0]}” comes up on turn {said}. With {limit}, how long does it stay in "
        "the request?"
    )
    if lost is None:
        why = "It is never lost in this chat. Try a smaller budget."
        return Question(asked, choices[3], why, choices)
    why = f"It is first missing on **turn {lost}**."
    if lost == said + 1:
        why += " That is the very next turn: there is no room even for one exchange."
    else:
        why += " Move the slider one step to the left, and it is back."
    for cause in run.explain(probe, turn=lost - 1).causes:
        if cause.code == "evicted":
            why += (
                "\n\n**Evicted** means pushed out of the window. The message is still in the chat "
                "on the left, where the user can read it. A window knows how old a message is, and "
                "nothing of how much it matters."
            )
            if cause.turn != lost:
                why += f" Turn {cause.turn}'s own question was longer, and left no room for it."
    return Question(asked, choices[(lost > said + 1) + (lost > said + 11)], why, choices)


SNACK_REPLY = Question(
    "the allergy has just left the request. How does the model reply?",
    "It just suggests a snack",
    "It suggests **peanut chutney**. One turn earlier it warned her off peanuts, and told her to "
    "keep her injector close. The model is not told that anything is missing, so it sounds as sure "
    "as ever.\n\nEach is the first reply that it gave. Asked again, it might pick another snack, "
    "but nothing in the request would tell it to avoid peanuts.",
    ["It says that it has forgotten", "It asks about allergies", "It just suggests a snack"],
)
