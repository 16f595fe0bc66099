"""Seeded chats of any length, with probes.

Unlike the examples, these are templated: small talk is assembled from phrase lists, and personal
details are planted in it. Use them to vary length or repetition, not to judge real language.
"""

from random import Random

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.support.errors import whole_number

SYSTEM = "You are a friendly assistant. Give short, practical answers to everyday questions."
TOPICS = """cooking dinner: a soup recipe, the spice rack, a heavy pan, leftovers, the rice cooker
the garden: the compost heap, tomato seedlings, a watering can, the hedge, spring bulbs
travelling: the train timetable, a hotel booking, hand luggage, a street map, ticket prices
work: the morning meeting, a long report, the inbox, a deadline, the office printer
keeping fit: a stretching routine, new trainers, the step count, a rest day, the warm-up
money: the monthly budget, a bank statement, the gas bill, old receipts, a savings account
housework: the laundry, a dusty shelf, the recycling, the spare room, the kitchen floor
reading: a library card, the book club, a long chapter, short stories, the reading lamp
music: a playlist, concert tickets, the radio, old records, a pair of headphones
gadgets: the phone battery, a software update, the wifi, photo backups, a tangle of cables
pets: dog food, a scratching post, the evening walk, a visit to the vet, muddy paws
sleep: the alarm clock, a firmer pillow, thick curtains, an afternoon nap, street noise"""
OPENINGS = """I was thinking about {topic} {when}.|We got talking about {topic} {when}.
A question about {topic} came up {when}.|I read something about {topic} {when}.
I spent far too long on {topic} {when}.|Someone asked me about {topic} {when}."""
QUESTIONS = """Should I start with {a} or with {b}?|How much time should I give to {a}?
Is there a simple way to deal with {a}?|What do people get wrong about {a} and {b}?
I keep putting off {a}, so where would you begin?|Does {a} matter as much as {b}?"""
REPLIES = """I would look at {a} first and leave {b} for another day.
With {topic}, a little attention to {a} usually goes a long way.
Most people overthink {a}, and then forget all about {b}.
It depends on your week, but ten minutes on {a} is a fair start."""
ADVICE = """Make one small change and see how it feels after a few days.
Write down what you try, so that you can tell what helped.
If that goes well, you could turn to {c} next, but there is no hurry.
Ask someone nearby how they manage {c}, and borrow whatever works."""
WHEN = "this morning|last night|over lunch|at the weekend|on the way home|the other day"
NAMES = """Anouk Bashir Chidi Dagny Emeka Farida Goran Hamish Imogen Joaquin Keiko Leandro Mirela
Nikhil Odile Priyanka Quentin Rosalind Sunil Thandi Ulrich Valeria Wanjiru Ximena Yusuf Zofia"""
# Kind | question | what the user says | possible answers (or else a random name or number).
DETAILS = """name|What is my name?|My name is {}.
name|What is my dog called?|My dog is called {}.
name|Who is my manager?|My manager is called {}.
name|What is my sister called?|{} rang again, you know how sisters are.
name|Who lives next door?|{} from next door took in a parcel for me.
name|Who looks after my teeth?|{} says I should floss, as every dentist does.
number|What is my booking number?|My booking number is {}.
number|What is my locker code?|Remember that my locker code is {}.
number|How much did the sofa cost?|The sofa came to {} in the end.
number|How far has my car been driven?|The mileage has just passed {}.
number|What is my membership number?|The gym has me down as member {}.
preference|Suggest a snack for the train.|I am allergic to {}.|sesame walnuts almonds
preference|What should I order for dinner?|I am a {}.|vegan vegetarian pescatarian
preference|Pick a film for tonight.|I love {}.|westerns musicals documentaries
preference|Which colour do I hate?|I hate the colour {}.|mauve beige turquoise
preference|Which units do I prefer?|I prefer {} units.|metric imperial
changed|Where do I live?|I live in {}.|Leeds Nairobi Porto Osaka Adelaide Halifax
changed|What is my job?|I work as a {}.|nurse librarian surveyor translator chef
changed|Which car do I drive?|I drive a {}.|Skoda Honda Renault Volvo Subaru
changed|When is my evening class?|My evening class is on {}.|Mondays Tuesdays Thursdays
gist|What was I worried about?|I am worried about the {}.|exam lawsuit audit
gist|What was I organising?|I am organising a {}.|wedding reunion fundraiser
gist|What was I trying to learn?|I am trying to learn {}.|pottery calligraphy juggling
gist|What needed mending?|The {} needs mending.|boiler roof staircase"""
# A gist is the subject of a stretch of turns: one that raises it, and then these.
STRETCH = ("I spent most of yesterday on the {}.", "The {} kept me awake again.")


def generate(turns: int, seed: int = 0, *, repeat_every: int | None = None) -> Conversation:
    """A templated chat of `turns` turns. The same arguments always give the same chat.

    A short chat has room for fewer probes. With `repeat_every`, the user says each detail again
    every so many turns (an outdated one only until it changes), and nothing else differs.
    """
    turns = whole_number("turns", turns)
    seed = whole_number("seed", seed)
    every = turns + 1 if repeat_every is None else whole_number("repeat_every", repeat_every, 1)
    rng = Random(seed)
    planted: dict[int, list[str]] = {}

    def plant(sentences: list[str], start: int, stop: int) -> list[int]:
        """Say the sentences on successive turns, then repeat the first until `stop`."""
        said = dict.fromkeys(range(start, stop, every), sentences[0])
        said.update(enumerate(sentences, start))
        for turn, sentence in said.items():
            planted.setdefault(turn, []).append(sentence)
        return [1 + 2 * turn for turn in said]

    names = NAMES.split()
    numbers = [str(number) for number in range(2100, 10_000)]
    probes = []
    for row, starts in _schedule(turns, rng).items():
        kind, question, statement, *options = row.split("|")
        pool = options[0].split() if options else names if kind == "name" else numbers
        answer = pool.pop(rng.randrange(len(pool)))
        if kind == "changed":
            old = rng.choice(pool)
            before = plant([statement.format(old)], starts[0], starts[1])
            after = plant([statement.format(f"{answer} now")], starts[1], turns)
            probes.append(Probe(question, [answer], after, kind, [old], before))
        else:
            lines = [statement, *STRETCH] if kind == "gist" else [statement]
            evidence = plant([line.format(answer) for line in lines], starts[0], turns)
            probes.append(Probe(question, [answer], evidence, kind))

    messages = [Message("system", SYSTEM)]
    for turn, (asked, reply) in enumerate(_small_talk(turns, rng)):
        messages.append(Message("user", " ".join([*planted.get(turn, ()), asked])))
        messages.append(Message("assistant", reply))
    return Conversation(messages, f"Generated chat (seed {seed})", probes)


def _schedule(turns: int, rng: Random) -> dict[str, list[int]]:
    """Choose details to fill at most half the turns, and the turns (from 0) where each starts."""
    rows = DETAILS.splitlines()
    room = (turns + 1) // 2
    blocks: list[tuple[str, int]] = []
    for row in rng.sample(rows, len(rows)):
        lengths = {"changed": [1, 1], "gist": [1 + len(STRETCH)]}.get(row.split("|")[0], [1])
        if sum(lengths) <= room:
            room -= sum(lengths)
            blocks += [(row, length) for length in lengths]
    rng.shuffle(blocks)
    spare = turns - sum(length for _, length in blocks)
    skipped = sorted(rng.randint(0, spare) for _ in blocks)
    starts: dict[str, list[int]] = {}
    filled = 0
    for (row, length), skip in zip(blocks, skipped, strict=True):
        starts.setdefault(row, []).append(skip + filled)
        filled += length
    return starts


def _small_talk(turns: int, rng: Random) -> list[tuple[str, str]]:
    """A question and a reply for each turn. None of them holds the answer to a probe."""
    topics = [line.replace(":", ",").split(", ") for line in TOPICS.splitlines()]
    times, openings, questions, replies, advice = (
        phrases.replace("|", "\n").splitlines()
        for phrases in (WHEN, OPENINGS, QUESTIONS, REPLIES, ADVICE)
    )
    talk = []
    for _ in range(turns):
        topic, *things = rng.choice(topics)
        a, b, c = rng.sample(things, 3)
        words = {"topic": topic, "when": rng.choice(times), "a": a, "b": b, "c": c}
        asked = f"{rng.choice(openings)} {rng.choice(questions)}"
        reply = f"{rng.choice(replies)} {rng.choice(advice)}"
        talk.append((asked.format_map(words), reply.format_map(words)))
    return talk
