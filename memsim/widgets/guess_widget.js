// The same guess as a widget, which hides the widgets that follow it.
function render({ model, el }) {
  el.classList.add("jupyter-widgets", "memsim", "m-asking", "mathjax_ignore", "tex2jax_ignore");
  el.innerHTML = model.get("value");
  wire(el.firstElementChild);
}

export default { render };
