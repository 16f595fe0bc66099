"""Who is the user: support chats, names, and the lines that only look like speakers."""

import pytest
from test_readers_shapes import loaded, reply, roles, texts, user

from memsim import MemsimError
from memsim.readers import read_text


def in_each_format(speakers):
    """One chat as pasted text, a messenger's export, a table and JSON. The texts are numbered."""
    said = [(speaker, f"I say {n}.") for n, speaker in enumerate(speakers)]
    messages = [{"from": speaker, "value": text} for speaker, text in said]
    return [
        "\n".join(f"{speaker}: {text}" for speaker, text in said),
        "\n\n".join(f"**{speaker}:** {text}" for speaker, text in said),
        "\n".join(f"14/03/2026, 09:00 - {speaker}: {text}" for speaker, text in said),
        "speaker,text\n" + "\n".join(map(",".join, said)),
        messages,
        {"conversations": messages},
    ]


@pytest.mark.parametrize(
    ("speakers", "right"),
    [
        ("Rep,Client,Rep,Client", "AUAU"),
        ("Support,Caller,Caller,Caller,Support", "AUUUA"),
        ("agent,customer", "AU"),
        ("Customer Service,Customer,Customer Service", "AUA"),
        ("Support Agent,Dana,Support Agent,Dana", "AUAU"),
        ("Ines,Visitor,Ines,Visitor", "AUAU"),
        ("Ines (Agent),Dana (Customer),Ines (Agent)", "AUA"),
        ("Bot,Customer,Bot,Agent,Customer,Agent", "AUAAUA"),
        ("User,Bot,User,Agent 2", "UAUA"),
        ("System,Operator,User", "SAU"),
        ("Doctor,Patient,Doctor", "AUA"),
        ("Tom,Tom,Tom,AI,Tom,Tom,AI", "UUUAUUA"),
        ("+44 7700 900123,Bot", "UA"),
        ("Me,Hal", "UA"),
    ],
)
def test_speakers_are_placed_alike_in_every_format(speakers, right):
    for value in in_each_format(speakers.split(",")):
        chats = loaded(value).chats
        assert (roles(chats), texts(chats)) == (right, [f"I say {n}." for n in range(len(right))])


@pytest.mark.parametrize(
    ("speakers", "named"),
    [
        ("User,Bob,Assistant", "'Bob'"),
        ("User,Assistant,Bob,User,Assistant", "'Bob'"),
        ("Customer,Agent,Supervisor,Customer", "'Supervisor'"),
        ("Tom,AI,Ann,AI,Tom,AI", "'Tom' and 'Ann'"),
        ("Tom,Ann,Tom,Bob,Ann,Tom,Ann", "'Bob'"),
        ("Tom,Tom,Tom,Ann,Ann", "'Tom' and 'Ann'"),
        ("User,AI,User 2,AI", "'User' and 'User 2'"),
        ("Agent,Bot,Agent,Bot", "'Agent' and 'Bot'"),
        ("Bot,Bot", "'Bot'"),
        ("assistant,assistant", "'assistant'"),
    ],
)
def test_a_refusal_names_the_speaker_and_the_labels_to_use(speakers, named):
    for value in in_each_format(speakers.split(",")):
        with pytest.raises(MemsimError, match=f"{named}.*'User'.*'Assistant'"):
            loaded(value)


@pytest.mark.parametrize(
    "text",
    [
        "User: Hi\nCarol: The meeting is at three.\nAssistant: Hello",
        "User: Hi\nAssistant: Hello\nCarol: no nuts for anyone\nUser: Dinner?",
        "User: a\nAI: b\nUser: c\nCarol: d",
        "User: Hi\nCarol: ok\nAssistant: Hello",
        "Q: Hi\nCarol: I am here too.\nA: Hello",
    ],
)
def test_a_third_speaker_is_refused_until_the_line_is_indented(text):
    with pytest.raises(MemsimError, match="who 'Carol' is.*indent it"):
        loaded(text)
    assert "\n  Carol:" in "".join(texts(loaded(text.replace("Carol", "  Carol")).chats))


@pytest.mark.parametrize(
    "body",
    [
        "Do this.\nNote: I mean it.",
        "Do this.\nStep 1: Boil the water.\nStep 2: Add my pasta.",
        "Plan it.\nDestination: Rome\nBudget: 500 pounds",
        "Compare them.\nParis: It is large.\nRome: It is old.",
        "Make an invoice.\nClient: Acme\nCustomer ID: 7",
        "Ring them.\nSupport: 0800 123\nSupport hours: I think until five.",
        "Here is the scene:\n\nTom: I am late.\nAgent: We know.",
        "It is fine.\n**Bob:** I am in bold.",
        "Go early.\nBottom line: I would take the train.",
        "Fix this.\nTypeError: x is not a function",
        "Read this.\nSymptoms: I have a cough.",
        "Use this.\nSubject: My order\nP.S.: I paid.",
    ],
)
@pytest.mark.parametrize("names", [("User", "Assistant"), ("Dana", "ChatGPT"), ("Dana", "Ines")])
def test_other_lines_with_a_colon_stay_in_their_message(body, names):
    for said in [body, "b", "c", "d"], ["a", body, "c", "d"]:
        text = "\n".join(f"{names[n % 2]}: {message}" for n, message in enumerate(said))
        assert texts(loaded(text).chats) == said


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("Agent: Give the number:\nCustomer: 123\nAgent: Found it.", "AUA"),
        ("AI: Tell me your name:\nTom: Tom\nAI: Hello.", "AUA"),
        ("User: Summarise this:\nAgent: Hi\nCustomer: Hello", "U"),
        ("Customer: Dana\nAgent: Ines\nDate: 2026-03-01\n\nAgent: Hello\nCustomer: Hi", "AU"),
        ("User: Hi\nAI: Hello\n\nUser: Bye\nAI: Bye", "UAUA"),
        ("System: Be brief.\nQ: Why?\nA: Because.", "SUA"),
        ("User 1: a\nUser 2: b\nUser 1: c", "UAU"),
    ],
)
def test_where_the_messages_of_a_transcript_start(text, right):
    assert roles(loaded(text).chats) == right


def test_dates_beside_labels_are_read():
    [chat] = loaded("User (13/03/2026 09:00): a\nAI (13/03/2026 11:00): b").chats
    assert [message.time for message in chat.messages] == [1_773_392_400, 1_773_399_600]


@pytest.mark.parametrize("name", ['Bob "B" Jones', "The Big Red Bike Shop Of Otley"])
def test_no_sender_is_taken_for_the_messengers_notice(name):
    text = "\n".join(f"14/03/2026, 09:00 - {sender}: a" for sender in ("Me", name, "Bot"))
    with pytest.raises(MemsimError, match=name):
        loaded(text)


def test_a_row_with_no_speaker_is_refused():
    for value in "role,text\nme,a\n,b", [user(), {"role": None, "content": "b"}]:
        with pytest.raises(MemsimError, match="a message has no speaker"):
            loaded(value)


@pytest.mark.parametrize(
    "value",
    [
        "chat,role,text\n1,me,c\n1,owl,d\n1,ai,e\n2,me,a\n2,ai,b",
        [[user(), {"role": "owl", "content": "d"}, reply()], [user(), reply()]],
        [{"messages": [user(), user(role="owl"), reply()]}, {"messages": [user(), reply()]}],
    ],
)
def test_a_refused_chat_costs_no_other(value):
    result = loaded(value)
    [notice] = result.notices
    assert texts(result.chats) == ["a", "b"]
    assert all(words in notice for words in ("Skipped 1 chat", "'owl'", "'User'"))


LAYOUTS = [
    "14/03/2026, 21:0{} - ",
    "3/14/26, 9:0{}\u202fPM - ",
    "14/3/26, 9:0{} p.\xa0m. - ",
    "14/03/2026 21:0{} - ",
    "14/03/2026 à 21:0{} - ",
    "14.03.26, 21:0{} - ",
    "14.03.26, 9:0{} nachm. - ",
    "14-03-2026 21:0{} - ",
    "14.3.2026 klo 21.0{} - ",
    "2026-03-14, 9:0{} p.m. - ",
    "2026/3/14 下午9:0{} - ",
    "2026. 3. 14. 오후 9:0{} - ",
    "١٤\u200f/٣\u200f/٢٠٢٦، ٩:٠{} م - ",
    "[14/03/2026, 21:0{}:00] ",
    "[3/14/26, 9:0{}:00\u202fPM] ",
    "[14.03.26, 21:0{}:00] ",
    " [14/03/2026 ,  21:0{}:00] ",
    "[14/03/26 21.0{}.00] ",
    "[2026/03/14 21:0{}:00] ",
    "[21:0{}, 14/03/2026] ",
    "[2026-03-14T21:0{}:00Z] ",
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_whatsapp_in_many_locales(layout):
    lines = [
        "Meta AI: \u200eNachrichten sind verschlüsselt." if "[" in layout else "Nur ihr lest mit.",
        "~\u202fDana 🌻: a\nBob: I am quoted.\nAI: So am I.",
        'Dana changed the subject to "Trip: 2026"',
        "~\u202fDana 🌻: b \u200e<This message was edited>",
        "Meta AI : c\n\nStep 1: d",
    ]
    result = loaded("\n".join(layout.format(n) + line for n, line in enumerate(lines)))
    nine = 1_773_522_000
    assert [(m.role, m.content, m.time) for m in result.chats[0].messages] == [
        ("user", "a\nBob: I am quoted.\nAI: So am I.", nine + 60),
        ("user", "b", nine + 180),
        ("assistant", "c\n\nStep 1: d", nine + 240),
    ]
    assert "the messenger's own notices (2)" in result.notices[-1]


@pytest.mark.parametrize(("second", "days"), [("01/04/2026", 30), ("03/03/2026", None)])
def test_a_messengers_order_can_settle_its_dates(second, days):
    [chat] = loaded(f"02/03/2026, 09:00 - Me: a\n{second}, 09:00 - Bot: b").chats
    if days:
        assert chat.messages[1].time - chat.messages[0].time == days * 86_400
    assert bool(chat.unclear_times) == (days is None)


def test_a_transcript_may_quote_a_messenger():
    quote = "Read this.\n14/03/2026, 09:00 - Tom: Late again\n14/03/2026, 09:01 - Ann: Yes"
    assert texts(loaded(f"User: {quote}\nAI: b").chats) == [quote, "b"]


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("Draft an email", "Subject: Late\nBody: I'm late, sorry."),
        ("A recipe", "Soup.\nSubstitutions: I use leeks.\nStorage: I freeze it."),
        ("A recipe", "Soup.\nBoil the leeks.\nGarnish: I like parsley."),
        ("My standup\nYesterday: I fixed the bug.\nBlockers: I need access.", "Good."),
        ("My PC is slow\nSystem: Windows 11\nRAM: 8GB", "Add RAM."),
        ("Compare them", "In brief:\nClaude: good at writing.\nGemini: long context."),
        ("Write a bio", "Two options.\nTwitter: I bake bread.\nLinkedIn: I am a baker."),
    ],
)
def test_headings_and_lists_inside_a_message_are_not_speakers(asked, reply):
    (chat,) = read_text(f"User: {asked}\nAssistant: {reply}").chats
    assert [message.content for message in chat.messages] == [asked, reply]


@pytest.mark.parametrize("others", ["bob_92: I am vegan.", "Bob: I am vegan.\nAnn: I am too."])
def test_other_people_never_join_the_users_message(others):
    with pytest.raises(MemsimError, match="(?i)cannot tell who 'bob"):
        read_text(f"User: Plan dinner\n{others}\nAssistant: ok")
