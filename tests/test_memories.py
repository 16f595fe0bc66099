import copy

import pytest
from chats import boxes, contents, said

import memsim
from memsim import Facts, Hybrid, Passage, Search, Summary, Window


def words(chat, memory, budget=None, **options):
    return memsim.simulate(chat, memory, budget, tokenizer="words", **options)


def turns_sent(request):
    return sorted({request.chat.turn_of(e.place) for e in request.entries if e.place} - {0})


@pytest.mark.parametrize(
    ("window", "kept"),
    [
        (Window(), [6, 7, 8, 9]),
        (Window(size=45), [8, 9]),
        (Window(messages=3), [9]),
        (Window(0), []),
    ],
)
def test_a_window_keeps_the_latest_whole_turns(window, kept):
    assert turns_sent(words(memsim.uniform_chat(10), window, 100).request(10)) == kept


def test_a_dropping_window_keeps_its_start_for_many_turns():
    run = words(memsim.uniform_chat(24), Window(drop=0.5), 220)
    assert [turns_sent(run.request(n))[0] for n in range(10, 25)] == [1] * 2 + [7] * 6 + [
        13
    ] * 6 + [19]


def test_restarting_empties_the_request():
    assert words(memsim.uniform_chat(7), memsim.Restart(3)).turns["sent"].tolist() == [
        20,
        40,
        60,
    ] * 2 + [20]


def test_the_summariser_reads_its_last_summary_and_each_message_once():
    calls = []

    def summariser(summary, messages, limit, count):
        calls.append((summary, list(messages)))
        return f"summary {len(calls)}"

    chat = boxes(200)
    run = words(chat, Summary(summariser), 150)
    read = [message for _, messages in calls for message in messages]
    assert [summary for summary, _ in calls] == [
        "",
        *(f"summary {n}" for n in range(1, len(calls))),
    ]
    assert len(read) > 350 and read == list(chat.messages[1 : len(read) + 1])
    assert run.turns["upkeep_written"].sum() == 2 * len(calls)
    assert run.turns["upkeep_read"].sum() == 2 * (len(calls) - 1) + 3 * len(read)


def test_an_over_long_summary_is_cut_and_billed_whole():
    run = words(boxes(40), Summary(lambda *_: "word " * 999), 150)
    assert run.turns["sent"].max() <= 150 and run.turns["upkeep_written"].max() == 999


def test_a_summary_never_folds_without_a_budget():
    run = words(boxes(50), "summary")
    assert not run.state("summary").generations
    assert run.request(50).messages == words(boxes(50), "full").request(50).messages


@pytest.mark.parametrize("name", memsim.EXAMPLES)
@pytest.mark.parametrize(
    "memory", ["summary", "window+summary", "summary+facts+window", Window(messages=4) + Summary()]
)
def test_summary_and_recent_turns_leave_neither_gap_nor_overlap(name, memory):
    chat = memsim.example(name)
    run = memsim.simulate(chat, memory, 1200)
    assert len(run.state("summary").generations) > 3
    for turn in chat.turns:
        passages = [p for p in run.request(turn.number).passages if p.mechanism != "facts"]
        assert sorted(n for p in passages for n in p.sources) == list(range(1, turn.start))


def test_unused_room_does_not_move_the_folds():
    def folds(extractor):
        run = memsim.simulate(memsim.example("riya"), Summary() + Facts(extractor), 900)
        return [generation.turn for generation in run.state("summary").generations]

    assert folds(lambda text: []) == folds(lambda text: [text]) != []


def test_unused_room_goes_to_the_window_or_to_search():
    chat = memsim.uniform_chat(30)
    assert words(chat, "window+facts", 220).turns["sent"][30] == 220
    assert words(chat, "facts+search", 220).turns["sent"][30] == 220


def test_shares_divide_the_room():
    run = words(memsim.uniform_chat(60), Hybrid("window", "search", shares=[3, 1]), 420)
    assert run.request(60).parts == {"system": 10, "search": 100, "window": 300, "question": 10}
    assert [share for _, share in (Window() + Facts() + Search()).parts] == pytest.approx(
        [1 / 3] * 3
    )


@pytest.mark.parametrize("shares", [[1], [1, 0], [1, float("nan")], ["1", 1]])
def test_bad_shares_are_refused(shares):
    with pytest.raises(memsim.MemsimError, match="share"):
        Hybrid("window", "facts", shares=shares)


@pytest.mark.parametrize(
    ("statements", "facts"),
    [
        (
            ["I live in Porto.", "My sister lives in Bern.", "I live in Graz now."],
            ["Sister lives in Bern", "Lives in Graz"],
        ),
        (["I like olives.", "I don’t like olives."], ["Dislikes olives"]),
        (["My cat is called Pip."] * 2 + ["my cat is called pip"], ["Has a cat called Pip"]),
    ],
)
def test_facts_are_replaced_and_never_doubled_and_no_recent_turn_is_sent(statements, facts):
    block, _ = words(said(*statements), "facts").ask("Hello").messages
    assert block["content"].splitlines()[1:] == facts


def test_when_facts_do_not_fit_the_relevant_and_the_new_are_sent():
    notes = ["My cat is called Pip.", *(f"Remember that shelf {n} is painted." for n in range(200))]
    sent = contents(words(said(*notes), "facts", 60).ask("What is my cat called?"))
    assert "Pip" in sent and "helf 199 " in sent and "helf 100 " not in sent


PARAPHRASE = said("I cycle to the office.", "Peanuts make my throat swell.", "The boiler broke.")


def test_keywords_match_stems_and_miss_a_paraphrase():
    run = words(PARAPHRASE, "search")
    assert "I cycle" in contents(run.ask("Where was I cycling?"))
    assert len(run.ask("Do I have any food allergies?").messages) == 1


@pytest.mark.parametrize("memory", ["semantic", "tuned"])
def test_meaning_finds_a_paraphrase(embedder, memory):
    assert "Peanuts" in contents(words(PARAPHRASE, memory, 12).ask("Do I have any food allergies?"))


def test_a_rare_word_outranks_a_common_one():
    chat = said("green tea", "green door", "green hat", "blue kettle")
    (best, _), *_ = words(chat, "search").state("search").ranking("green kettle")
    assert chat.messages[best.start].content == "blue kettle"


@pytest.mark.parametrize(
    ("text", "question"), [("मेरा कुत्ता बीमार है", "कुत्ता?"), ("我的猫叫小白", "猫叫什么")]
)
def test_search_reads_other_scripts(text, question):
    assert text in contents(words(said("hello", text), "search").ask(question))


@pytest.mark.slow
def test_tuned_reaches_its_target_on_locomo(embedder, shared):
    with pytest.warns(UserWarning):
        chats = memsim.load(shared / "locomo/locomo5.json")
    table = memsim.compare(chats, "tuned", 2000)
    assert (table["recall"] * table["probes"]).sum() / table["probes"].sum() >= 0.84


class Plain:
    """A memory that is not a subclass of Memory."""

    def __init__(self):
        self.seen = []

    def remember(self, turn):
        self.seen.append(Passage(turn.start, turn.stop))

    def recall(self, question, room):
        return [Passage(text="A note"), *self.seen]


class Subclassed(Plain, memsim.Memory):
    pass


@pytest.mark.parametrize("kind", [Plain, Subclassed])
def test_a_learners_memory_takes_part_and_is_never_changed(kind):
    own = kind()
    run = words(memsim.uniform_chat(9), own + Window(), 120)
    assert turns_sent(run.request(9)) == [1, 2, 7, 8] and own.seen == []
    assert run.request(9).parts[kind.__name__.lower()] == 45
    assert memsim.compare("riya", [own], 2000)["recall"].between(0.1, 0.9).all()


@pytest.mark.parametrize("memory", [Window(drop=0.5), Summary(), Facts(), Search()])
def test_a_built_in_memory_serves_many_runs_and_asking_changes_nothing(memory):
    before = copy.copy(vars(memory))
    first, second = (memsim.simulate(memsim.example("work"), memory, 600) for _ in range(2))
    first.ask("I live in Oslo. Which port?")
    assert vars(memory) == before and first.call_record == second.call_record
    assert first.scores().equals(second.scores())


@pytest.mark.parametrize(
    "offer", [None, Passage(0, 0), ["text"], [Passage(0, 99)], [Passage("text")], [Passage(text=4)]]
)
def test_a_bad_offer_is_refused_with_the_memorys_name(offer):
    class Broken(Plain):
        def recall(self, question, room):
            return offer

    with pytest.raises(memsim.MemsimError, match="^broken: "):
        words(memsim.uniform_chat(2), Broken())


def test_an_update_loses_what_the_old_memory_held_but_not_the_transcript():
    chat = said("My cat is called Pip.", "a", "b", "I live in Graz.", "c")
    run = words(chat, "facts", update=(4, Window(messages=2) + Facts()))
    assert "Pip" in contents(run.request(3)) and turns_sent(run.request(4)) == [3]
    assert "Pip" not in contents(run.ask("?")) and "Graz" in contents(run.ask("?"))
    assert (run.turns["upkeep_read"] > 0).all()


@pytest.mark.parametrize("memory", ["full", "window", "summary", "window+summary", "window+search"])
def test_recent_turns_outlive_an_update_and_older_ones_are_not_summarised(memory):
    run = words(boxes(60), "facts", 2000 if memory == "full" else 200, update=(40, memory))
    assert turns_sent(run.request(40))[-2:] == [38, 39]
    if "summary" in memory:
        assert run.explain("Box 3?", "21").causes[-1].code == "update"
        assert run.explain("Box 39?", "273").causes[-1].code != "update"


@pytest.mark.parametrize(
    "slip",
    [
        lambda: Summary(memsim.extract_facts),
        lambda: Summary("rules"),
        lambda: Facts("rules"),
        lambda: Hybrid("window", "facts", shares=3),
        lambda: words(boxes(2), Facts(lambda text: {"home": "Paris"})),
        lambda: words(boxes(2), Facts(lambda text: 7)),
        lambda: words(boxes(2), "window", update=(99, "facts")),
        lambda: words(boxes(2), "window").scores(probes=["Who?"]),
        lambda: memsim.Conversation.from_messages([], probes=["Who?"]),
        lambda: memsim.Conversation.from_messages([{"role": "user", "text": "Hi"}]),
    ],
)
def test_a_slip_is_refused_in_one_line(slip):
    with pytest.raises(memsim.MemsimError, match=r"^[^\n]+$"):
        slip()


@pytest.mark.parametrize("window", [Window(messages=4), Window(size=30)])
def test_a_windows_own_limit_is_kept_beside_a_summary_or_else_refused(window):
    request = words(boxes(40), window + Summary(), 2000).request(40)
    assert 2 <= sum(entry.part == "window" for entry in request.entries) <= 10
    for memory in window + Summary(), Summary() + window + Facts():
        with pytest.raises(memsim.MemsimError, match="summary needs a budget"):
            words(boxes(9), memory)
    with pytest.raises(memsim.MemsimError, match="cannot have a limit of its own"):
        memsim.simulate(memsim.example("riya"), window + memsim.ModelSummary(), 4000)


@pytest.mark.parametrize(
    ("message", "question"),
    [
        ("The café in Málaga is called Luna.", "Which cafe in Malaga?"),
        ("We went to Lodz.", "Was it Łódź?"),
        ("Zoe\u0308 phoned.", "And ZOË?"),
        ("Ζω στην Αθήνα.", "αθηνα;"),
        ("제 고양이는 이름이 보리예요.", "고양이 이름은 뭐였죠?"),
        ("우리 개는 작아요.", "개가 커요?"),
        ("Python을 배워요.", "Python?"),
        ("ខ្ញុំមានឆ្មាមួយ", "ឆ្មា?"),
        ("我住在北京。", "北京?"),
    ],
)
def test_search_ignores_accents_and_word_endings_in_any_script(message, question):
    run = words(
        said("Give me a tip for sleep.", message, "주말에 갈 만한 곳을 추천해 주세요."), "search"
    )
    (best, _), *_ = run.state("search").ranking(question)
    assert run.chat.messages[best.start].content == message


@pytest.mark.parametrize("length", range(1, 60, 3))
def test_a_long_question_never_cuts_a_summary_in_the_middle_of_a_sentence(length):
    claims = ["Dana is not allergic to nuts any more.", "She has never lived in Leeds or York."]
    run = words(boxes(30), Summary(lambda *_: " ".join(claims)), 70)
    texts = [passage.text for passage in run.ask("why " * length).passages if passage.text]
    assert texts in ([], claims[:1], [" ".join(claims)])
