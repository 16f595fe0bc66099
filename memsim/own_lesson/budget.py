"""Finding a budget that teaches: small enough to lose answers, and large enough to keep some."""

from statistics import median

from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.own_lesson.study import Study
from memsim.support.errors import MemsimError

# The room for earlier turns, as parts of the whole chat. Of two equally good, the first is taken.
PARTS = (0.33, 0.25, 0.4, 0.2, 0.5, 0.15, 0.6, 0.1, 0.05)
LEAST_TURNS = 2.5  # of the usual size must fit, or a window would be no more than the last turn
LEAST_ROOM = 40
FAIR_ROOM = 100  # with less, a summary is only a line or two


def teaching_budget(chat: Conversation, tokenizer: str) -> int:
    """Of some round budgets, the one at which most memories both keep and lose an answer."""
    full = simulate(chat, "full", tokenizer=tokenizer, rounds=False)
    pinned = _pinned(full)
    history = full.settings.size(chat.system_length, len(chat.messages))
    usual_turn = median(full.settings.size(turn.start, turn.stop) for turn in chat.turns)
    least = max(LEAST_ROOM, LEAST_TURNS * usual_turn)
    if history * max(PARTS) < least:
        more = max(int((least / 0.4 - history) / max(usual_turn, 1)), 5)
        raise MemsimError(
            f"This chat is too short for a memory to lose anything: it has {len(chat.turns):,} "
            f"turn(s), of {history:,} {full.unit} in all. Add about {more} more turns after the "
            "answers are given. They can be about anything."
        )
    budgets = dict.fromkeys(_rounded_up(pinned + max(history * part, least)) for part in PARTS)

    def merit(study: Study) -> tuple[bool, bool, int]:
        sent = {name: study.answers_sent(name) for name in study.runs}
        mixed = sum(0 < count < len(chat.probes) for count in sent.values())
        return sent["window"] < len(chat.probes), study.budget - pinned >= FAIR_ROOM, mixed

    return max((Study(chat, budget, tokenizer) for budget in budgets), key=merit).budget


def check_budget(chat: Conversation, tokenizer: str, budget: int) -> None:
    """Refuse a budget that the user gave, if the lesson's account of it would be untrue."""
    full = simulate(chat, "full", tokenizer=tokenizer, rounds=False)
    least = _pinned(full) + LEAST_ROOM
    largest = int(full.turns["sent"].max())
    if not least <= budget < largest:
        suited = teaching_budget(chat, tokenizer)
        why = "holds the whole chat" if budget >= largest else "leaves too little room for a memory"
        raise MemsimError(
            f"A budget of {budget:,} {full.unit} {why}. Give one from {least:,} to "
            f"{largest - 1:,}, such as {suited:,}."
        )


def _pinned(full: Run) -> int:
    """The system prompt and the longest message or test question, so that none is refused."""
    chat = full.chat
    asked = [turn.messages[0] for turn in chat.turns]
    asked += [Message("user", probe.question) for probe in chat.probes]
    return full.settings.fixed + max(map(full.limits.tokenizer.message_size, asked))


def _rounded_up(size: float) -> int:
    """To two figures, and at least to a ten."""
    step: int = 10 ** max(len(str(int(size))) - 2, 1)
    return int(size) + -int(size) % step
