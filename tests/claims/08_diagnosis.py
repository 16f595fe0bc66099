import memsim
from memsim.diagnosis.self_test import script

expected = {  # down each column: Quoted, Knew, Blank or Refused
    "full": "RRRRR",
    "window": "QBBBB",
    "summary": "QKKKK",
    "facts": "BBBBK",
    "search": "BBQBB",
    **({"semantic": "BBQQB"} if memsim.has_embedding_model() else {}),
}
for kind, sign in expected.items():
    assert "".join(r.name[0] for r in fingerprint(memsim.Mystery(kind, 600)).values()) == sign
busy = memsim.Mystery("window+facts", 600)
busy.tell("My dog is called Pepper.")
busy.tell("The ferry left from pier 19.")
busy.wait(50)
assert not busy.ask("Which pier was it?", "19").answered
assert busy.ask("What is my dog called?", "Pepper").answered
large, whole = memsim.Mystery(memsim.Window(messages=700)), fingerprint(memsim.Mystery("full"))
assert fingerprint(large) == fingerprint(large, turns=330) == whole != fingerprint(large, turns=360)

assert sum(map(len, script()["chats"])) == 10
assert [[cell[0] for cell in row[1:]] for row in rows] == [["✗", "✗"], ["✓", "✗"], ["✓", "✓"]]
