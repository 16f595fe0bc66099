"""The checks for "Build it", where a learner changes one of the functions in simple.py."""

from collections.abc import Callable

from memsim.analysis.simulation import simulate
from memsim.chat.examples import example
from memsim.exercises import exercise, expect
from memsim.exercises.messages import expect_sent, facts_in, sample_chat, what_is_sent, word_count
from memsim.simple import Messages, clear

_Memory = Callable[..., Messages]


@exercise
def check_only_user(memory: _Memory) -> str:
    sam, hello, fruit, mango = sample_chat("I am Sam.", "Hello, Sam.", "Name a fruit.", "Mango.")
    note = {"role": "system", "content": "The user has joined."}
    for history, when, hint in [
        ([sam, hello, fruit, mango], "After two turns", "Keep them in order."),
        ([hello, sam, fruit, mango], "When the assistant spoke first", "Do not go by position."),
        ([note, sam, hello], "With a system message in the chat", "There are more than two roles."),
        ([fruit, mango] * 6, "When the user kept asking the same", "Keep every one of them."),
        ([], "At the start of a chat", "There may be none."),
    ]:
        wanted = [message for message in history if message["role"] == "user"]
        sent = what_is_sent(memory, history, 1000)
        expect_sent(sent, wanted, when, f'Send each message whose "role" is "user". {hint}')
    yours, whole = (simulate(example("riya"), one).turns["sent"].sum() for one in (memory, "full"))
    return (
        f"On Riya's chat, yours sends {1 - yours / whole:.0%} less than full. But the model never "
        'sees its own replies, so it could not answer "Make that shorter, please."'
    )


@exercise
def check_first_and_latest(memory: _Memory) -> str:
    one, two, three, four, five = (sample_chat(f"Question {n}", f"Reply {n}") for n in range(1, 6))
    long = sample_chat("A long question", "A reply that goes on and on and on and on")
    five_turns = [one, two, three, four, five]
    for turns, room, wanted, hint in [
        (five_turns, 14, [one, four, five], "The first turn goes first, and takes up room too."),
        (five_turns, 12, [one, four, five], "A turn that exactly fills the room still fits."),
        (five_turns, 11, [one, five], "Send whole turns, and stay within the room."),
        (five_turns, 4, [one], "The first turn is sent even when it exactly fills the room."),
        ([one, two, three], 50, [one, two, three], "The first turn is sent only once."),
        ([one, two, three], 12, [one, two, three], "The first turn takes up room only once."),
        ([one], 50, [one], "The first turn is sent only once, even when it is also the latest."),
        ([], 50, [], "At the start of a chat there is no first turn yet."),
        (five_turns, 3, [], "If the first turn does not fit, leave it out."),
        (
            [long, two, three, four],
            9,
            [three, four],
            "If the first turn does not fit, leave out only that. The latest turns get the room.",
        ),
        ([long, two, three], 19, [long, three], "Measure the first turn with `size`."),
        ([one, two, long, four], 13, [one, four], "Stop at the first turn that does not fit."),
        (
            [one, two, one, four],
            12,
            [one, one, four],
            "A later turn may repeat the first one's words. Tell them apart by their positions.",
        ),
    ]:
        sizes = [word_count(turn) for turn in turns]
        when = f"With turns of sizes {sizes}, and room for {room} words"
        sent = what_is_sent(memory, _joined(turns), room, word_count)
        expect_sent(sent, _joined(wanted), when, hint)
    return "The first turn now lasts. Riya's allergy comes on turn 6, so it is still forgotten."


def _joined(turns: list[Messages]) -> Messages:
    return [message for turn in turns for message in turn]


@exercise
def check_pinned(memory: _Memory) -> str:
    code = sample_chat("Remember that my code is 5526.", "I will.")
    seat = sample_chat("Remember my seat, 14C.", "Of course.")
    advice = sample_chat("Any advice?", "Remember your passport.")
    film = sample_chat('I liked the film "Remember Me".', "I remember it.")
    for opening, ending in [
        ([code], []),
        ([seat, film, code, advice], []),
        ([code], seat),
        ([], []),
    ]:
        history = _small_talk("Morning", 1) + _joined(opening)
        fitting = what_is_sent(memory, history, 80, word_count, lambda *_: "They chatted.")
        expect_sent(fitting, history, "When everything fitted", "There is nothing to summarise.")
        history = _summarised(memory, history + _small_talk("Noon", 30) + ending, "first")
        _summarised(memory, history + _small_talk("Evening", 30), "second")
    return "No summary can lose those messages now. But each one takes up room for good."


def _small_talk(word: str, turns: int) -> Messages:
    return sample_chat(*(f"{word} {n}" for n in range(2 * turns)))


def _summarised(memory: _Memory, history: Messages, which: str) -> Messages:
    """Have the memory summarise, and check what it sends. It may keep any number of turns."""
    room = 80
    summary = f"This is the {which} summary."
    read: Messages = []

    def summarise(old: Messages, limit: int) -> str:
        read.extend(old)
        return summary

    sent = what_is_sent(memory, history, room, word_count, summarise)
    when = f"After the {which} summary"
    expect(sent and summary in sent[0]["content"], f"{when}, that should be the first message.")
    pins = [message for message in history if message["content"].startswith("Remember")]
    for pin in pins:
        said = f"{when}, the {pin['role']}'s message {pin['content']!r}"
        expect(
            pin in sent,
            f'{said} is not sent. Find every message in `old` that starts with "Remember", '
            "and return each one as it is.",
        )
        expect(sent.count(pin) == 1, f"{said} is sent twice. Pin only what is in `old`, and once.")
    expect(sent[-2:] == history[-2:], f"{when}, the recent turns should come last.")
    kept = max(n for n in range(1, len(sent)) if sent[-n:] == history[-n:])
    old = history[:-kept]
    expect_sent(
        sent[1:-kept],
        [message for message in old if message in pins],
        f"Between the {which} summary and the recent turns",
        'Send only the messages that start with "Remember" there, in the order they were said.',
    )
    lost = [message["content"] for message in old if message not in pins + read]
    expect(not lost, f"{when}, {lost[:1]} is neither sent nor summarised. Summarise all of `old`.")
    size = word_count(sent)
    expect(size <= room, f"{when}, yours sent {size} words in room for {room}.")
    return sent


@exercise
def check_deleting(memory: _Memory) -> str:
    found: dict[str, dict[str, str | None]] = {
        "I have a dog.": {"pet": "Has a dog"},
        "I ride a scooter.": {"vehicle": "Rides a scooter"},
        "I sold the scooter.": {"vehicle": None},
        "I bought a bicycle.": {"vehicle": "Rides a bicycle"},
        "I gave the dog away, and moved to Graz.": {"pet": None, "home": "Lives in Graz"},
    }
    dog, scooter, sold, bicycle, moved = found

    def listed(history: Messages, room: int, when: str) -> list[str]:
        sent = what_is_sent(memory, history, room, word_count, lambda text: dict(found[text]))
        expect(word_count(sent) <= room, f"{when}, your note does not fit in {room} words.")
        return facts_in(sent, when)

    delete = "When a fact is None, remove its key from the store, and store nothing in its place."
    for said, room, wanted, hint in [
        ([dog, scooter], 99, ["Has a dog", "Rides a scooter"], "Store each fact that is not None."),
        ([scooter, bicycle], 99, ["Rides a bicycle"], "A new fact still replaces the old one."),
        ([dog, scooter, sold], 99, ["Has a dog"], delete),
        ([scooter, dog, sold], 99, ["Has a dog"], "Remove that key, and not just the latest fact."),
        ([dog, sold], 99, ["Has a dog"], "There may be nothing stored under that key."),
        ([scooter, sold], 99, [], delete),
        ([scooter, sold, bicycle], 99, ["Rides a bicycle"], "A deleted key can be used again."),
        ([dog, moved], 99, ["Lives in Graz"], "Go on to the other facts in the same message."),
        ([dog, scooter], 8, ["Rides a scooter"], "With too little room, the oldest fact goes."),
    ]:
        lines = listed([{"role": "user", "content": text} for text in said], room, f"After {said}")
        expect(
            lines == wanted,
            f"After {said}, your note lists {lines}.\nIt should list {wanted}.\n{hint}",
        )
    expect(
        listed(sample_chat(scooter, sold), 99, "After one turn") == ["Rides a scooter"],
        f"The assistant said {sold!r}, and that changed the note. Read only the user's messages.",
    )
    return "A fact can now be deleted. It is still up to the extractor to notice that it should be."


@exercise
def check_with_last_turn(memory: _Memory) -> str:
    earlier = sample_chat("My dog is Pip.", "Nice name.", "Any news?", "None.")
    last = sample_chat("Write a poem.", "Roses are red.")
    dog, news = earlier[:1], earlier[2:3]
    for question, room, wanted, hint in [
        ("Make that shorter.", 50, last, "Send the last turn even when nothing matches."),
        ("Who is my dog?", 50, dog + last, "The matches come first, and then the last turn."),
        ("Any news of my dog?", 50, dog + news + last, "Send every match that fits, in order."),
        ("Another poem?", 50, last, "Search only the messages that come before the last turn."),
        ("More roses?", 50, last, "The last turn's reply must not be searched either."),
        ("Who is my dog?", 9, last, "The last turn takes up room, which leaves less for matches."),
        ("Who is my dog?", 10, dog + last, "Take the last turn off the room only once."),
        (
            "A poem about my dog?",
            10,
            dog + last,
            "A match in the last turn must not use up room again. Search only what is before it.",
        ),
        ("Make that shorter.", 6, last, "A turn that exactly fills the room still fits."),
        ("Make that shorter.", 5, [], "If the last turn does not fit, leave it all out."),
        ("Who is my dog?", 5, dog, "If the last turn does not fit, the matches get the room."),
    ]:
        when = f"Asked {question!r} with room for {room} words"
        sent = what_is_sent(memory, earlier + last, room, question, word_count)
        expect_sent(sent, wanted, when, hint)
    for history, when, hint in [
        ([], "On turn 1", "There is no last turn."),
        (last, "On turn 2", "There is nothing before the last turn to search."),
    ]:
        expect_sent(what_is_sent(memory, history, 50, "A poem?", word_count), history, when, hint)
    return "You have built a hybrid of a search and a very small window. Lesson 7 is about those."


@exercise
def check_sparing(memory: _Memory) -> str:
    for sizes, room, wanted, hint in [
        ([200, 2, 60, 200, 200, 200], 700, [1], "Clear an old result only if `size` is over 100."),
        ([100, 101, 200, 200, 200], 700, [2], "A size of exactly 100 is not over 100."),
        ([2, 300, 2, 300, 200, 200, 200], 1200, [2, 4], "Test every one of the old results."),
        ([300, 300, 2, 300, 2], 700, [1, 2], "The last three are kept, short ones included."),
        ([400, 400], 700, [], "The last three results are never cleared."),
        ([200, 200, 200, 200], 2000, [], "When everything fits, nothing is cleared."),
    ]:
        history = _agent_turn(sizes)
        sent = what_is_sent(memory, history, room, word_count)
        expect(len(sent) == len(history), "Keep every message. Clearing changes only some text.")
        changed = [n for n in range(len(history)) if sent[n] != history[n]]
        for n in changed:
            expect(history[n]["role"] == "tool", 'Change only messages whose role is "tool".')
            expect(
                sent[n] == {**history[n], "content": "[cleared]"},
                'A cleared result has "[cleared]" as its content, and keeps its role and its '
                f"tool_call_id. Yours is {sent[n]!r:.100}.",
            )
        cleared = [n // 2 for n in changed]
        expect(
            cleared == wanted,
            f"Given results of sizes {sizes} and room for {room} words, yours cleared numbers "
            f"{cleared}. It should clear {wanted or 'none'}. {hint}",
        )
    agent = example("agent")
    budget = int(simulate(agent, "full").calls["sent"].max()) * 3 // 4
    yours, plain = (simulate(agent, one, budget) for one in (memory, clear))
    kept = [int(run.reused["kept"].sum()) for run in (yours, plain)]
    more = yours.calls["sent"].sum() / plain.calls["sent"].sum() - 1
    return (
        f"Of the {len(plain.reused)} values that Odile's agent went on to use, yours keeps "
        f"{kept[0]} and plain clearing keeps {kept[1]}. Yours sends {more:.0%} more."
    )


def _agent_turn(sizes: list[int]) -> Messages:
    """A long request from the user, and then a tool call for each result of these sizes."""
    history = sample_chat("please " * 120)
    for n, size in enumerate(sizes):
        call = {"id": str(n), "type": "function", "function": {"name": "read", "arguments": "{}"}}
        history.append({"role": "assistant", "content": "", "tool_calls": [call]})
        history.append({"role": "tool", "content": "line " * size, "tool_call_id": str(n)})
    return history
