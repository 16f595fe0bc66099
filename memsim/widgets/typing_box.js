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
  el.classList.add("jupyter-widgets", "memsim-typing");

  const awaited = []; // texts that were sent, and that the kernel has yet to take
  let sent = (input.value = model.get("keep") ? model.get("value") : "");
  const markUnsent = () => button.classList.toggle("mod-primary", input.value !== sent);
  const put = (text) => { input.value = sent = text; markUnsent(); };
  const describe = () => {
    name.textContent = model.get("description");
    input.placeholder = model.get("placeholder");
    button.textContent = model.get("button");
    input.disabled = button.disabled = model.get("disabled");
  };
  const send = () => {
    model.send({ text: input.value });
    awaited.push(input.value);
    put(model.get("keep") ? input.value : "");
  };

  button.onclick = send;
  input.oninput = markUnsent;
  input.onkeydown = (event) => {
    // While Chinese or Japanese is being composed, Enter only picks a character.
    if (event.key === "Enter" && !tall && !event.isComposing && event.keyCode !== 229) send();
  };
  model.on("change", describe);
  model.on("change:value", () => {
    // A late echo of what was sent must not overwrite what has been typed since.
    if (model.get("keep") && !awaited.includes(model.get("value"))) put(model.get("value"));
  });
  model.on("msg:custom", ({ refused }) => {
    awaited.shift();
    if (refused && !input.value) { input.value = refused; markUnsent(); }
  });
  describe();
}

export default { render };
