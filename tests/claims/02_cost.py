import memsim

ten = memsim.cost_table(40)
assert ten.loc[[1, 5, 10, 20]].to_numpy().tolist() == [
    [20, 20, 10],
    [100, 300, 50],
    [200, 1100, 100],
    [400, 4200, 200],
]
assert ten.total[20] / ten.naive[20] == 21 and ten.total[40] == 16400
assert memsim.cost_table(200).total[200] == 402_000
assert memsim.simulate(memsim.uniform_chat(40), tokenizer="words").turns.total.equals(ten.total)
riya = memsim.example("riya")
everything = memsim.simulate(riya, "full").turns
for memory, budget in [("window", 1000), ("summary", 1000), (memsim.Restart(20), None)]:
    total = memsim.simulate(riya, memory, budget).turns.total
    assert (total[79] - total[59]) < 1.2 * (total[40] - total[20])
assert (everything.total[79] - everything.total[59]) > 2 * (
    everything.total[40] - everything.total[20]
)

assert [memsim.cost_table(system=110).total[20], memsim.cost_table(answer=30).total[20]] == [
    6200,
    8000,
]
assert {len(text.split()) for text in said} == {10}
if (counter := memsim.get_tokenizer()).framed:
    english, *others = (counter.count(text) / len(text.split()) for text in texts.values())
    assert min(others) > 1.5 * english
