// The box is never redrawn, so typing is safe whatever the kernel is doing. A message that has been
// sent waits on the screen until the kernel has taken it.
const keyOf = (item) => item.dataset.key ?? (item.dataset.do && `${item.dataset.do} ${item.value}`);

// Redraw one slot, and keep its open folds and the keyboard's place.
function fill(slot, html, fallback) {
  const focused = slot.contains(document.activeElement) ? document.activeElement : null;
  if (focused?.type === "range") return; // it is being moved, and a late echo would pull it back
  const opened = new Map([...slot.querySelectorAll("details")].map((one) => [keyOf(one), one.open]));
  slot.innerHTML = slot.html = html;
  for (const fold of slot.querySelectorAll("details")) fold.open = opened.get(keyOf(fold)) ?? fold.open;
  if (!focused) return;
  const controls = [...slot.querySelectorAll("[data-do], summary")];
  const same = controls.find((one) => keyOf(one) === keyOf(focused));
  const next = slot.querySelector("[data-next]");
  const onTour = "next" in focused.dataset;
  ((onTour ? next : (same ?? next)) ?? fallback).focus({ preventScroll: true });
}

function save(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function render({ model, el }) {
  el.innerHTML = model.get("frame");
  el.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes some keys for itself
  const [form, input, log, waiting] = ["form", "form input", ".m-log", ".m-pending"].map((part) =>
    el.querySelector(part),
  );
  const awaited = new Map(); // by id: what was sent, and the element that stands for it meanwhile

  const draw = () => {
    const slots = model.get("slots");
    const lines = log.children.length;
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 4;
    for (let pass = 0; pass < 2; pass++) { // the second fills any slots that the first made
      for (const slot of el.querySelectorAll("[data-slot]")) {
        const html = slots[slot.dataset.slot] ?? "";
        if (el.contains(slot) && slot.html !== html) fill(slot, html, input);
      }
    }
    if (atEnd || log.children.length !== lines) log.scrollTop = log.scrollHeight;
    input.placeholder = model.get("hint");
    form.hidden = !model.get("hint");
  };
  const send = (action, value) => {
    const id = Math.random();
    const shown = document.createElement("div");
    if (action === "say") Object.assign(shown, { className: "m-bubble m-user", textContent: value });
    waiting.append(shown);
    awaited.set(id, { action, value, shown });
    model.send({ id, do: action, value });
  };

  form.onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) send("say", input.value);
    input.value = "";
  };
  // JupyterLab stops Enter from submitting a form, so it is caught here. While Chinese or Japanese
  // is being composed, Enter only picks a character.
  input.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing && event.keyCode !== 229) form.onsubmit(event);
  };
  el.onclick = ({ target }) => {
    const button = target.closest("button[data-do]");
    if (button && !button.dataset.pressed) send(button.dataset.do, button.value);
    if (button?.dataset.do === "say") { // a double click must not say it twice
      button.dataset.pressed = "true";
      setTimeout(() => delete button.dataset.pressed, 500);
    }
  };
  el.oninput = ({ target }) => {
    if (target.type === "range") target.nextElementSibling.value = (+target.value).toLocaleString("en");
  };
  el.onchange = ({ target }) => {
    if (target.dataset.do) send(target.dataset.do, target.type === "checkbox" ? target.checked : target.value);
  };
  model.on("msg:custom", (message) => {
    if (message.file && [...awaited.values()].some((one) => one.action === "save")) {
      save(message.file, message.content);
    }
    const sent = awaited.get(message.done);
    if (!sent) return;
    awaited.delete(message.done);
    sent.shown.remove();
    if (sent.action === "say" && !message.accepted) input.value = `${sent.value} ${input.value}`.trim();
  });
  model.on("change:slots", draw);
  model.on("change:hint", draw);
  draw();
  // Nothing can be scrolled until it is on show.
  const watcher = new ResizeObserver(() => (log.scrollTop = log.scrollHeight));
  watcher.observe(log);
  return () => watcher.disconnect();
}

export default { render };
