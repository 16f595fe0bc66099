import memsim

riya = memsim.example("riya")
whole = memsim.simulate(riya, "full")
assert [len(whole.request(turn).messages) for turn in (3, 10)] == [6, 20]
trimmed = memsim.simulate(riya, "window", 500, 60)
assert trimmed.request(12).messages[0]["role"] == "system" and trimmed.turns.left_out[12] > 0
assert memsim.simulate(riya, "full", 500, 60).request(12).overflow
unpinned = memsim.simulate(riya, "window", 500, 60, pin_system=False)
assert unpinned.request(12).messages[0]["role"] == "user"
with_tools = memsim.simulate(riya, "window", 500, 60, extra=200)
assert with_tools.turns.left_out[12] > trimmed.turns.left_out[12]

assert memsim.simulate(riya, memsim.simple.full).request(3).messages == whole.request(3).messages
assert whole.turns.reply.sum() > whole.turns.question.sum()

enough = whole.request(12).size + 60
left_out = [memsim.simulate(riya, "window", n, 60).turns.left_out[12] for n in (enough, enough - 1)]
assert left_out == [0, 2] and "Riya" not in str(trimmed.request(12).messages)
