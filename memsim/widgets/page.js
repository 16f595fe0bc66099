// Shows HTML. Each scrolling box opens at its [data-focus] message, unless the reader has
// scrolled it: then their place is kept across redraws, until the box's data-subject changes.
const boxes = (el) => [...el.querySelectorAll("[data-scroll]")];
const depth = (box, item) => item.getBoundingClientRect().top - box.getBoundingClientRect().top;
const keyed = (box) => [...box.querySelectorAll("[data-key]")];
const nearest = (box, key) => keyed(box).find((item) => +item.dataset.key >= key);

function readersPlace(box) {
  if (!box.held && Math.abs(box.scrollTop - (box.openedAt ?? 0)) < 2) return null;
  if (box.dataset.scroll === "end" && box.scrollTop > -2) return null; // back at a chat's end
  const item = keyed(box).find((item) => depth(box, item) + item.offsetHeight > 0);
  const anchor = item && { key: +item.dataset.key, depth: depth(box, item) };
  return { subject: box.dataset.subject, top: box.scrollTop, anchor };
}

function settle(box, place) {
  box.held = Boolean(place) && place.subject === box.dataset.subject;
  const anchor = box.held && place.anchor && nearest(box, place.anchor.key);
  let focus = box.querySelector("[data-focus]");
  if (focus?.offsetHeight > box.clientHeight - 24) focus = focus.querySelector("mark") ?? focus;
  if (anchor) box.scrollTop += depth(box, anchor) - place.anchor.depth;
  else if (box.held) box.scrollTop = place.top;
  else if (focus) box.scrollTop += depth(box, focus) - 24;
  box.openedAt = box.scrollTop;
}

export function show(el, html) {
  const places = boxes(el).map(readersPlace);
  const folds = () => [...el.querySelectorAll("details")];
  const title = (fold) => fold.firstElementChild?.textContent;
  const opened = folds().filter((fold) => fold.open).map(title);
  el.innerHTML = html;
  // A still cannot scroll itself, so it folds away what comes before the focus. We can.
  for (const fold of el.querySelectorAll("[data-earlier]")) fold.replaceWith(fold.lastChild);
  for (const fold of folds()) fold.open ||= opened.includes(title(fold));
  boxes(el).forEach((box, n) => settle(box, places[n]));
  el.onclick = ({ target, clientX }) => {
    const strip = target.closest("[data-jump]"); // a click on it goes to that part of the chat
    for (const box of strip ? boxes(el) : []) {
      const { left, width } = strip.getBoundingClientRect();
      const key = Math.floor(((clientX - left) / width) * strip.dataset.jump);
      const item = keyed(box).findLast((item) => +item.dataset.key <= key);
      if (item) box.scrollTop += depth(box, item);
    }
  };
}

// Running every cell selects the last cell and scrolls to it. The lesson's first view goes back up.
function leaveTheFoot(el) {
  const notebook = el.closest(".jp-Notebook");
  if (notebook?.querySelector(".memsim-page") !== el) return;
  const cell = el.closest(".jp-Cell");
  const cells = [...notebook.querySelectorAll(".jp-Cell")];
  const justRun = !cell.matches(".jp-mod-active, :hover");
  if (justRun && cells.at(-1).matches(".jp-mod-active")) {
    notebook.querySelector(".jp-WindowedPanel-outer").scrollTop = 0;
  }
}

function render({ model, el }) {
  el.classList.add("jupyter-widgets", "widget-html-content", "memsim-page");
  const draw = () => {
    show(el, model.get("value"));
    // A refusal of what the reader has just done must not appear off the screen.
    const inUse = el.closest(".memsim-live")?.matches(":focus-within, :hover");
    if (inUse) el.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  };
  model.on("change:value", draw);
  draw();
  // Nothing can be measured until the page is on show, which in a closed tab is much later.
  const watcher = new ResizeObserver(() => {
    if (!el.offsetWidth) return;
    watcher.disconnect();
    boxes(el).forEach((box) => settle(box, null));
  });
  watcher.observe(el);
  const whenAttached = (tries) => {
    if (el.isConnected) leaveTheFoot(el);
    else if (tries) setTimeout(whenAttached, 100, tries - 1);
  };
  whenAttached(50);
  return () => watcher.disconnect();
}

export default { render };
