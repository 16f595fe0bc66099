from memsim import simple
from memsim.models.stand_in import extract, size, stand_in


def with_facts(messages, room, size):
    facts = simple.facts(messages, room, size, extract)
    return facts + simple.window(messages, room - size(facts), size)


def last_replies(said, budget):
    def reply(request):
        return stand_in(request).choices[0].message.content

    system = "You are a helpful assistant. Reply in one sentence."
    return list(simple.chat(said, reply, with_facts, size, budget, system))[-2:]


sam = ["Hello! My name is Sam.", "Today I parked in bay 218."]
rest = ["Suggest something quick to cook tonight, with not much washing up afterwards."] * 6
rest += ["Where did I park?", "What is my name?"]
bay, name = last_replies(sam + rest, 90)
assert bay.startswith("[stand-in]") and "218" not in bay and "Sam" in name
assert "218" in last_replies(sam + rest, 450)[0]
assert "218" in last_replies([sam[0], "Remember that I parked in bay 218.", *rest], 90)[0]
assert "A real model might" in bay
assert "Tom" in last_replies(["Hi, I'm Tom", *rest[:6], "what's my name"], 150)[1]
assert extract("I live in Porto.") == {"home": "Lives in Porto"}
