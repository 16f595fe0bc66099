import memsim


def layers_with(word, chat, question):
    entries = chat.ask(question).entries[:-1]
    return {entry.part for entry in entries if word in entry.message.content}


riya = memsim.Account()
first = riya.new_chat()
first.send("Remember that I am a vegetarian.")
riya.delete_chat(first)
for said in ["I'm planning a trip to Goa in December.", "My locker is number 58."]:
    riya.new_chat().send(said)
riya.delete_memory(riya.memories[-1])
riya.new_chat(temporary=True).send("Remember that I am allergic to peanuts.")
riya.new_chat().send("I live in Bengaluru.")
riya.new_chat().send("I have moved to Pune.")
riya.new_chat(project="School").send("Remember that the deadline is 3 March.")
new = riya.new_chat()
assert layers_with("vegetarian", new, "Suggest a dinner recipe.") == {"saved memories"}
assert layers_with("Goa", new, "What should I pack for the trip?") == {"past chats"}
assert not layers_with("Goa", new, "What should I cook for dinner?")
assert not layers_with("Goa", new, "What should I pack?")
assert layers_with("58", new, "Which locker is mine?") == {"past chats"}
assert not layers_with("peanuts", new, "What am I allergic to?")
assert layers_with("Bengaluru", new, "Where do I live?") == {"past chats"}
assert "saved memories" in layers_with("Pune", new, "Where do I live?")
assert layers_with("March", riya.new_chat(project="School"), "When is the deadline?")
assert not layers_with("March", riya.new_chat(project="Novel"), "When is the deadline?")
riya.mode = "tool"
assert not layers_with("vegetarian", new, "Suggest a dinner recipe.")
assert layers_with("vegetarian", new, "Suggest a dinner recipe that suits my diet.")

riya.mode = "always"
riya.new_chat().send("I play the violin.")
riya.new_chat(temporary=True).send("Forget that I play the violin.")
assert "saved memories" in layers_with("violin", new, "Which instrument?")
riya.index_history = False
assert not layers_with("58", new, "Which locker is mine?")
