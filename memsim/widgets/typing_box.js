// The text stays in the browser until Enter or the button, and then travels as one message.
function render({ model, el }) {
  const tall = model.get("lines") > 1;
  const label = document.createElement("label");
  const name = document.createElement("span");
  const input = document.createElement(tall ? "textarea" : "input");
  const button = document.createElement("button");
  input.setAttribute(...(tall ? ["rows", model.get("lines")] : ["type", "text"]));
  input.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes some keys for itself
  button.className = "jupyter-button";
  label.append(name, input);
  el.append(label, button);
  el.classList.add("jupyter-widgets", "m-typing");

  const awaited = []; // texts that were sent, and that the kernel has yet to take
  let sent = (input.value = model.get("keep") ? model.get("value") : "");
  const markUnsent = () => button.classList.toggle("m-main", input.value !== sent);
  const put = (text) => { input.value = sent = text; markUnsent(); };
  const describe = () => {
    name.textContent = model.get("description");
    input.placeholder = model.get("placeholder");
    button.textContent = model.get("button");
    button.style.display = model.get("button") ? "" : "none";
    input.dataset.pair = model.get("_pair");
    input.disabled = button.disabled = model.get("disabled");
  };
  input.taken = () => {
    const text = input.value;
    put(model.get("keep") ? text : "");
    return text;
  };
  // The first box of a pair sends for both.
  input.send = () => {
    const pair = model.get("_pair");
    const both = pair && el.parentElement.querySelectorAll(`[data-pair="${pair}"]`);
    const [first, second] = both || [input];
    if (first !== input) return first.send();
    input.required = Boolean(second?.value.trim());
    if (!input.reportValidity()) return;
    awaited.push(input.value);
    if (second) second.expected = second.value;
    model.send({ text: input.taken(), second: second?.taken() });
  };
  const send = input.send;

  button.onclick = send;
  input.oninput = markUnsent;
  input.onblur = () => model.get("eager") && input.value !== sent && send();
  input.onkeydown = (event) => {
    // While Chinese or Japanese is being composed, Enter only picks a character.
    if (event.key === "Enter" && !tall && !event.isComposing && event.keyCode !== 229) send();
  };
  model.on("change", describe);
  model.on("change:value", () => {
    // A late echo of what was sent must not overwrite what has been typed since.
    const echo = [...awaited, input.expected].includes(model.get("value"));
    if (model.get("value") === input.expected) delete input.expected;
    if (model.get("keep") && !echo) put(model.get("value"));
  });
  model.on("msg:custom", ({ refused }) => {
    awaited.shift();
    if (refused && !input.value) { input.value = refused; markUnsent(); }
  });
  describe();
}

export default { render };
