// Predictions. A guess is kept for as long as the tab is open, so Back does not ask again.

// Reads a number as widgets/predict.py does. In a `whole` number, 4.200 is over four thousand.
function readNumber(typed, unit, whole) {
  const signs = { "%": "%", percent: "%", "per cent": "%", times: "x×", dollars: "$" }[unit] ?? "";
  let digits = typed.trim().toLowerCase();
  if (unit && digits.endsWith(unit)) digits = digits.slice(0, -unit.length);
  digits = digits.replace(/[\s'’]/g, "").replace(RegExp(`^[~${signs}]+|[~${signs}]+$`, "g"), "");
  const between = whole ? "[,.]" : ",";
  if (RegExp(`^[1-9]\\d{0,2}(${between}\\d\\d)*(${between}\\d{3})+(\\.\\d\\d?)?$`).test(digits)) {
    digits = digits.replace(RegExp(`${between}(?=\\d{3}|\\d\\d${between})`, "g"), "");
  }
  digits = digits.replace(",", ".");
  return /^[-+]?(\d+\.?\d*|\.\d+)(e\d{1,2})?$/.test(digits) ? Number(digits) : NaN;
}

function kept(key, value) {
  try {
    return value === undefined ? sessionStorage.getItem(key) : sessionStorage.setItem(key, value);
  } catch {
    return null; // the browser is set to store nothing
  }
}

document.querySelectorAll(".prediction").forEach((prediction, place) => {
  const [form, fold, input] = ["form", "details", "form input"].map((tag) => prediction.querySelector(tag));
  const { answer, unit } = prediction.dataset;
  const key = `${location.pathname} ${place} ${answer}`;
  const reveal = (guess) => {
    const number = Number(guess);
    const right = input ? number === Number(answer) : guess === answer;
    const close = input && Math.abs(number - answer) <= Math.abs(answer) / 4;
    const mark = right ? "✓ Right." : close ? "≈ Close." : "✗ Not quite.";
    const spelt = input ? `${number.toLocaleString("en")} ${unit}`.trim() : guess;
    fold.querySelector(".guess").textContent = guess && `${mark} Your guess: ${spelt}.`;
    fold.open = true;
  };
  for (const button of form.querySelectorAll("button")) button.disabled = false;
  form.onsubmit = (event) => {
    event.preventDefault();
    const number = input && readNumber(input.value, unit, Number.isInteger(Number(answer)));
    if (Number.isNaN(number)) {
      form.querySelector("[role=alert]").textContent = `“${input.value}” is not a number. Type one in digits, such as 12.`;
      return;
    }
    kept(key, String(input ? number : event.submitter.value));
    reveal(String(input ? number : event.submitter.value));
  };
  fold.firstElementChild.onclick = () => kept(key, ""); // skipped
  if (kept(key) !== null) reveal(kept(key));
});

// A link to a section passes the questions before it, and leaves them unanswered. It opens that
// section's own, since whoever follows the link has come to see the result.
function land() {
  const heading = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!heading) return;
  const before = [...heading.parentElement.children];
  const after = before.splice(before.indexOf(heading)).slice(1);
  for (const block of before) block.classList.add("passed");
  const end = after.findIndex((block) => block.matches("h1, h2, h3"));
  for (const block of after.slice(0, end < 0 ? undefined : end)) {
    block.querySelector(".memsim-answer")?.setAttribute("open", "");
  }
  heading.after(Object.assign(document.querySelector(".midway"), { hidden: false }));
  settleFrames();
  heading.scrollIntoView();
}
addEventListener("hashchange", land);
land();
