// Follows widgets/page.js, whose `show` scrolls to the message that matters.
const views = JSON.parse(document.getElementById("frames").textContent);

for (const view of document.querySelectorAll("[data-view]")) {
  const { pieces, frames } = views[view.dataset.view];
  const labels = JSON.parse(view.dataset.labels);
  const control = view.querySelector(".control :is(input, select)");
  const frame = view.querySelector(".frame");
  control.oninput = () => {
    const charts = () => [...frame.querySelectorAll(".chart")];
    const across = charts().map((chart) => chart.scrollLeft);
    show(frame, frames[control.value].map((piece) => pieces[piece]).join(""));
    charts().forEach((chart, n) => (chart.scrollLeft = across[n] ?? 0));
    view.querySelector(".control output")?.replaceChildren(labels[control.value]);
    control.setAttribute("aria-valuetext", labels[control.value]);
  };
  control.disabled = false;
}

// A box cannot be scrolled to its message until it is on show, which in a fold is later.
function settleFrames(within) {
  for (const frame of within.querySelectorAll(".frame")) {
    if (frame.settled || frame.closest("details:not([open])")) continue;
    frame.settled = true;
    show(frame, frame.innerHTML);
  }
}
settleFrames(document);

for (const prediction of document.querySelectorAll(".prediction")) {
  const [form, answer] = ["form", "details"].map((tag) => prediction.querySelector(tag));
  for (const button of form.querySelectorAll("button")) button.disabled = false;
  form.onsubmit = (event) => {
    event.preventDefault();
    const guess = (form.querySelector("input") ?? event.submitter).value;
    answer.querySelector(".guess").textContent = `Your guess: ${guess}`;
    answer.open = true;
  };
  answer.ontoggle = () => {
    form.hidden = true; // only the first guess counts
    settleFrames(answer);
  };
}

// On a phone a chart is shrunk to fit. A tap shows it at full size, and another shrinks it again.
document.addEventListener("click", ({ target }) => {
  target.closest(".chart")?.closest(".output").classList.toggle("enlarged");
});
