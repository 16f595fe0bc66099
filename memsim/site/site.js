// Views, from their frames. Follows widgets/page.js, whose `show` scrolls to the message that matters.
const views = JSON.parse(document.getElementById("frames").textContent);

function showFrame(frame, view, place) {
  const { pieces, frames } = views[view];
  show(frame, frames[place].map((piece) => pieces[piece]).join(""));
  markWhatScrolls();
}

for (const table of document.querySelectorAll("main > table:has(thead)")) {
  table.classList.add("cards");
  for (const cell of table.querySelectorAll("td")) {
    cell.dataset.heading = table.rows[0].cells[cell.cellIndex].textContent;
  }
}

// A phone draws no scroll bars, so a table or a box that has more says so in words.
function markWhatScrolls() {
  for (const box of document.querySelectorAll("table, pre, [data-scroll]")) {
    const sideways = box.scrollWidth > box.clientWidth + 2;
    const down = box.matches("[data-scroll]") && box.scrollHeight > box.clientHeight + 2;
    box.hint ??= Object.assign(document.createElement("div"), { className: "more" });
    box.hint.textContent = sideways ? "Scroll sideways for more →" : "Scroll in the box for more ↕";
    if (sideways) box.before(box.hint);
    else if (down) box.after(box.hint);
    else box.hint.remove();
  }
}

// A box cannot be scrolled to its message until it is on show, which in a fold is later.
function settleFrames() {
  for (const frame of document.querySelectorAll(".frame")) {
    if (frame.settled || !frame.offsetWidth || frame.closest("details:not([open])")) continue;
    frame.settled = true;
    show(frame, frame.innerHTML);
  }
  markWhatScrolls();
}
settleFrames();
document.addEventListener("toggle", settleFrames, true);
addEventListener("resize", markWhatScrolls);

for (const view of document.querySelectorAll("[data-view]")) {
  const labels = JSON.parse(view.dataset.labels);
  const control = view.querySelector(".control :is(input, select)");
  const steps = [...view.querySelectorAll(".control button")];
  const describe = () => {
    view.querySelector(".control output")?.replaceChildren(labels[control.value]);
    control.setAttribute("aria-valuetext", labels[control.value]);
    for (const step of steps) step.disabled = !(Number(control.value) + Number(step.value) in labels);
  };
  control.oninput = () => {
    showFrame(view.querySelector(".frame"), view.dataset.view, control.value);
    describe();
  };
  for (const step of steps) {
    step.onclick = () => {
      control.stepUp(Number(step.value));
      control.oninput();
    };
  }
  control.disabled = false;
  describe();
}

// The playground shows one preset at a time.
for (const menu of document.querySelectorAll(".failures select")) {
  menu.oninput = () => {
    document.querySelectorAll(".preset").forEach((one, n) => (one.hidden = n !== menu.selectedIndex));
    settleFrames();
  };
  menu.oninput();
}
