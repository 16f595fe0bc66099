import memsim

riya = memsim.Account()
for said in [
    "I work at Lakeview School.",
    "Handed in the keys at Lakeview, and the prawns at the farewell lunch gave me hives.",
    "I love Mondays. Honestly, who doesn't?",
    "Remember that my wifi password is mango-tree-42.",
]:
    riya.new_chat().send(said)
assert [memory.text for memory in riya.memories] == ["Works at Lakeview School", "Loves Mondays"]
riya.use_facts = False
assert "mango" in str(riya.new_chat().ask("What is my wifi password?"))
riya.wipe_history()
riya.index_history = riya.use_facts = True
assert "mango" not in str(riya.new_chat().ask("What is my wifi password?"))
assert riya.search_titles("wifi")
riya.add_memory("Uses Neovim")
if memsim.has_embedding_model():
    assert riya.search_memories("my preferred tools")[0].text == "Uses Neovim"
riya.add_assistant("Coder", local=True)
riya.add_assistant("Phone", paired_with="Coder")
riya.add_memory("Prefers tabs", scope="Coder")
told = str(riya.new_chat(assistant="Phone").ask("What do you remember about me?"))
assert "tabs" in told and "Lakeview" not in told

riya.instructions = "Keep answers short."
riya.new_chat().send("Remember that I prefer long answers.")
assert all(
    words in str(riya.new_chat().ask("Hello")) for words in ("answers short", "long answers")
)
riya.new_chat().send("I work at Lakeview School.")
riya.use_facts = False
assert "Lakeview" in str(riya.new_chat().ask("Where do I work?"))
