// A guess, in a live notebook, a saved one or the site. It needs no Python, and the browser keeps it.
// Its HTML is from predict.py.
const CLOSE = 0.25; // of the answer, on either side
const SKIPPED = "";

// The guess under this key, or null. If the browser stores nothing, it lasts as long as the page.
function recall(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return window.memsimGuesses?.[key] ?? null;
  }
}

function keep(key, guess) {
  try {
    guess === null ? localStorage.removeItem(key) : localStorage.setItem(key, guess);
  } catch {
    (window.memsimGuesses ??= {})[key] = guess;
  }
  for (const box of document.querySelectorAll(".m-guess")) if (box.key === key) box.draw?.(guess);
}

function judged(guess, answer, isNumber) {
  if (guess === SKIPPED) return ["", ""];
  if (isNumber ? +guess === +answer : guess === answer) return ["m-yes", "✓ Right."];
  const close = isNumber && Math.abs(guess - answer) <= Math.abs(answer) * CLOSE;
  return close ? ["m-partly", "≈ Close."] : ["m-no", "✗ Not quite."];
}

function wire(box) {
  const { answer, spelt, unit } = box.dataset;
  const [input, said] = [box.querySelector("input"), box.querySelector("[role=status]")];
  const button = (name) => box.querySelector(`[name=${name}]`);
  // These are made here, so that a page which runs no script does not show them.
  for (const [name, textContent] of [["skip", "Skip, and show me"], ["again", "Start the lesson again"]]) {
    said.parentElement.append(Object.assign(document.createElement("button"), { name, textContent, className: "m-link" }));
  }
  const choices = [...box.querySelectorAll(".m-choice")];
  box.key = `memsim guess ${box.dataset.key}`;
  box.dataset.ready = box.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes some keys

  box.draw = (guess) => {
    const waiting = (box.waiting = guess === null);
    const [outcome, mark] = waiting ? ["", ""] : judged(guess, answer, input);
    (box.closest(".m-asking") ?? box).classList.toggle("m-waiting", waiting);
    box.nextElementSibling?.toggleAttribute("open", !waiting);
    said.className = waiting ? "m-quiet" : `m-verdict ${outcome}`;
    const told = outcome === "m-yes" && !input ? "" : `The answer is ${spelt}.`;
    said.textContent = waiting ? "The lesson goes on when you have guessed." : `${mark} ${told}`.trim();
    button("skip").hidden = !waiting;
    button("again").hidden = waiting;
    for (const choice of choices) {
      choice.ariaDisabled = String(!waiting); // a disabled button would lose the keyboard's focus
      choice.classList.toggle("m-yes", !waiting && choice.value === answer);
      choice.classList.toggle("m-no", choice.value === guess && guess !== answer);
    }
    if (!input) return;
    input.value = guess ? (+guess).toLocaleString("en") : "";
    input.readOnly = button("guess").hidden = !waiting;
    input.className = outcome;
    input.parentElement.hidden = guess === SKIPPED;
  };

  const submit = () => {
    if (!box.waiting) return;
    const number = readNumber(input.value, unit.toLowerCase(), Number.isInteger(+answer));
    input.focus();
    if (!Number.isNaN(number)) return keep(box.key, String(number));
    said.className = "m-no";
    said.textContent = "Type one number in digits, such as 12.";
  };
  for (const choice of choices) choice.onclick = () => box.waiting && keep(box.key, choice.value);
  if (input) {
    button("guess").onclick = submit;
    input.onkeydown = (event) => event.key === "Enter" && submit();
  }
  button("skip").onclick = () => {
    keep(box.key, SKIPPED);
    said.focus();
  };
  button("again").onclick = () => {
    const all = [...(box.closest(".jp-Notebook") ?? document).querySelectorAll(".m-guess")];
    for (const one of all) keep(one.key, null);
    all.find((one) => one.offsetWidth).querySelector("input, button").focus();
  };
  box.draw(recall(box.key));
}

document.querySelectorAll(".m-guess:not([data-ready])").forEach(wire);
