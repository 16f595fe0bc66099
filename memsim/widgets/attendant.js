// Looks after the widgets around it: says when Python has not answered a press, reads a number that
// is typed beside a slider, and takes the reader back up after Run All Cells.
const PATIENCE = 700; // milliseconds
const LONG = 10_000;
const CONTROLS = "button, input, select, .widget-slider";

function say(words) {
  document.querySelector(".m-toast")?.remove();
  const toast = { className: "memsim m-toast", role: "status", textContent: words };
  if (words) document.body.append(Object.assign(document.createElement("div"), toast));
}

// Python takes messages in order, so when it answers ours it has dealt with the press.
function watchPresses(model, view) {
  const cure = document.body.dataset.voila ? "reload this page" : "choose Run ▸ Run All Cells";
  const restart = document.body.dataset.voila ? cure : "choose Kernel ▸ Restart Kernel and Run All Cells";
  let since, timer, said;
  const tell = (words) => words !== said && say((said = words));
  const rest = () => {
    clearInterval(timer);
    since = null;
    tell("");
  };
  const check = () => {
    const waited = Date.now() - since;
    const kernel = model.widget_manager.kernel;
    const gone = kernel === null || kernel?.status === "dead" || view.matches(".jupyter-widgets-disconnected");
    if (!view.isConnected || (gone && waited > 2 * LONG)) rest();
    else if (gone) tell(`Python has stopped, so nothing can change. To start it again, ${restart}.`);
    else if (kernel && kernel.connectionStatus !== "connected") {
      tell(`Python cannot be reached. If you closed its window, start memsim again. Then ${cure}.`);
    } else tell(`Waiting for Python, which is busy…${waited > LONG ? ` If this does not end, ${restart}.` : ""}`);
  };
  const pressed = ({ type, key, target }) => {
    const typing = target.matches("textarea, input[type=text], .widget-readout");
    if (typing ? key !== "Enter" : type === "keyup" && !key.startsWith("Arrow")) return;
    if (!target.closest(CONTROLS) || target.closest(".m-page, .m-guess")) return; // these need no Python
    if (!since) [since, timer] = [Date.now(), setInterval(check, PATIENCE)];
    setTimeout(() => model.send({}), 50);
  };
  for (const type of ["click", "change", "keyup"]) view.addEventListener(type, pressed, true);
  model.on("msg:custom", rest);
  return rest;
}

// Jupyter reads "2,000" as 2, so the number is put in plain digits just before it looks.
function readTypedNumbers(view) {
  const tidy = ({ type, key, target }) => {
    if (!target.matches(".widget-readout") || (type === "keydown" && key !== "Enter")) return;
    const whole = !/^-?\d+\.\d\d$/.test(target.textContent); // a slider of fractions shows two places
    if (target.textContent.includes("–")) return; // a range, which is two numbers
    target.textContent = String(readNumber(target.textContent, "", whole));
    setTimeout(() => (target.textContent = target.textContent.replace(/^\d+$/, (n) => (+n).toLocaleString("en"))));
  };
  for (const type of ["keydown", "blur"]) view.addEventListener(type, tidy, true);
}

// Running every cell selects the last cell and scrolls to it. The lesson's first view goes back up.
function leaveTheFoot(view) {
  const notebook = view.closest(".jp-Notebook");
  if (notebook?.querySelector(".memsim-live") !== view) return;
  const justRun = !view.closest(".jp-Cell").matches(".jp-mod-active, :hover");
  if (justRun && [...notebook.querySelectorAll(".jp-Cell")].at(-1).matches(".jp-mod-active")) {
    notebook.querySelector(".jp-WindowedPanel-outer")?.scrollTo(0, 0);
  }
}

function render({ model, el }) {
  el.hidden = true;
  let stop, timer;
  const start = () => {
    const view = el.closest(".memsim-live");
    if (!view?.isConnected) return (timer = setTimeout(start, 100));
    stop = watchPresses(model, view);
    readTypedNumbers(view);
    leaveTheFoot(view);
  };
  start();
  return () => {
    clearTimeout(timer);
    stop?.();
  };
}

export default { render };
