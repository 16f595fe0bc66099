// The sums of memsim.cost_table, in whole numbers of any size. A test holds the two together.
for (const form of document.querySelectorAll("#cost-table")) {
  const inputs = [...form.querySelectorAll("input")];
  const [rows, said] = ["tbody", "[role=status]"].map((part) => form.querySelector(part));
  const spelt = (number) => number.toLocaleString("en");
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = () => {
    rows.replaceChildren();
    const sizes = inputs.map((input) => readNumber(input.value, "", true));
    const wrong = inputs.find(({ dataset }, n) => {
      return !(Number.isInteger(sizes[n]) && sizes[n] >= dataset.least && sizes[n] <= 1e6);
    });
    if (wrong) {
      const name = wrong.labels[0].textContent.trim();
      said.textContent = `“${name}” must be a whole number from ${wrong.dataset.least} to 1,000,000.`;
      return;
    }
    const [turns, system, question, answer] = sizes.map(BigInt);
    const total = (n) => n * (system + question) + ((question + answer) * n * (n - 1n)) / 2n;
    const round = [0n, 1n, 2n, 3n, 4n, 5n].flatMap((p) => [1n, 2n, 5n].map((d) => d * 10n ** p));
    for (const n of [...round.filter((n) => n < turns), turns]) {
      const row = rows.insertRow();
      for (const cell of [n, total(n) - total(n - 1n), total(n), n * question]) {
        const heading = form.querySelectorAll("th")[row.cells.length].textContent;
        Object.assign(row.insertCell(), { textContent: spelt(cell) }).dataset.heading = heading;
      }
    }
    const [sent, typed] = [total(turns), turns * question];
    const times = (Number(sent) / Number(typed)).toFixed(1);
    said.textContent = `${spelt(sent)} words sent for ${spelt(typed)} typed: ${times} times as many.`;
  };
  form.oninput();
}
