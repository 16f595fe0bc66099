// One button that plays and stops. Each step waits for the kernel, so Stop never lags behind.
function render({ model, el }) {
  const button = document.createElement("button");
  button.className = "jupyter-button";
  el.classList.add("jupyter-widgets");
  el.append(button);
  let playing = false;
  let timer;
  const set = (on) => {
    clearTimeout(timer);
    playing = on;
    button.textContent = on ? "■ Stop" : "▶ Play";
  };
  button.onclick = () => {
    set(!playing);
    if (playing) model.send({ first: true });
  };
  model.on("msg:custom", ({ more }) => {
    set(playing && more);
    if (playing) timer = setTimeout(() => model.send({ first: false }), 400);
  });
  set(false);
  return () => set(false);
}

export default { render };
