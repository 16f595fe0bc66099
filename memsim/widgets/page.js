// Shows HTML. A fold that the reader has opened stays open when it is redrawn.
export function show(el, html) {
  const folds = () => [...el.querySelectorAll("details")];
  const opened = folds().filter((fold) => fold.open).map((fold) => fold.dataset.key);
  el.innerHTML = html;
  for (const fold of folds()) fold.open ||= opened.includes(fold.dataset.key);
}

function render({ model, el }) {
  el.classList.add("jupyter-widgets", "memsim", "m-page", "mathjax_ignore", "tex2jax_ignore");
  const draw = () => {
    show(el, model.get("value"));
    el.style.display = model.get("value") ? "" : "none";
    // A refusal of what the reader has just done must not appear off the screen.
    const inUse = el.closest(".memsim-live")?.matches(":focus-within, :hover");
    if (inUse) el.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  };
  model.on("change:value", draw);
  draw();
}

export default { render };
