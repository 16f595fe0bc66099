// A file's size is known without reading it, so one that is too large never enters the page.
const PIECE = 4e6; // bytes; a Jupyter server drops a message of over 10 MB without a word

function render({ model, el }) {
  const input = document.createElement("input");
  const button = document.createElement("button");
  input.type = "file";
  input.hidden = true;
  button.className = "jupyter-button";
  button.textContent = model.get("label") || `Upload up to ${model.get("limit") / 1e6} MB`;
  el.append(input, button);
  el.classList.add("jupyter-widgets", "m-upload");

  async function upload(file) {
    const about = { name: file.name, size: file.size };
    if (file.size > model.get("limit")) return model.send(about);
    try {
      for (let start = 0; start === 0 || start < file.size; start += PIECE) {
        const piece = await file.slice(start, start + PIECE).arrayBuffer();
        model.send({ ...about, start }, undefined, [piece]);
      }
    } catch {
      model.send(about); // it was moved, or is locked
    }
  }

  button.onclick = () => input.click();
  input.onchange = async () => {
    button.disabled = true;
    if (input.files.length) await upload(input.files[0]);
    input.value = ""; // so that the same file can be picked again
    button.disabled = false;
  };
}

export default { render };
