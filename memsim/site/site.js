// Views, from their frames. Follows widgets/page.js, whose `show` keeps the reader's folds open.
const views = JSON.parse(document.getElementById("frames").textContent);

function showFrame(frame, view, place) {
  const { pieces, frames } = views[view];
  show(frame, frames[place].map((piece) => pieces[piece]).join(""));
}

for (const table of document.querySelectorAll("main > table:has(thead)")) {
  table.classList.add("m-listed");
  for (const cell of table.querySelectorAll("td")) {
    cell.dataset.heading = table.rows[0].cells[cell.cellIndex].textContent;
  }
}

for (const view of document.querySelectorAll("[data-view]")) {
  const labels = JSON.parse(view.dataset.labels);
  const control = view.querySelector(".m-control :is(input, select)");
  if (!control) continue;
  const steps = [...view.querySelectorAll(".m-control button")];
  const describe = () => {
    view.querySelector(".m-control output")?.replaceChildren(labels[control.value]);
    control.setAttribute("aria-valuetext", labels[control.value]);
    for (const step of steps) step.disabled = !(Number(control.value) + Number(step.value) in labels);
  };
  control.oninput = () => {
    showFrame(view.querySelector(".m-frame"), view.dataset.view, control.value);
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
for (const menu of document.querySelectorAll(".m-failures select")) {
  menu.oninput = () => {
    document.querySelectorAll(".m-preset").forEach((one, n) => (one.hidden = n !== menu.selectedIndex));
  };
  menu.oninput();
}
