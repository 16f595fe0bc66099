// Lesson 8's game. The simulator has already answered each question after each wait.
for (const board of document.querySelectorAll("[data-game]")) {
  const { waits, questions, mysteries } = JSON.parse(board.dataset.game);
  const part = (name) => board.querySelector(`.${name}`);
  const [log, wait, asked, frame] = ["log", "wait", "asked", "frame"].map(part);
  let unseen = [];
  let mystery, stage;

  const say = (title, words, kind = "") => {
    const line = Object.assign(document.createElement("li"), { className: kind });
    line.append(Object.assign(document.createElement("b"), { textContent: title }), ` ${words}`);
    log.prepend(line); // the newest is next to the buttons
  };
  const offerToWait = () => {
    wait.disabled = stage === waits.length;
    wait.textContent = wait.disabled ? "No more time can pass" : `Let ${waits[stage]} turns pass`;
  };
  const passed = () => waits.slice(0, stage).reduce((sum, turns) => sum + turns, 0);
  const start = () => {
    if (!unseen.length) unseen = [...mysteries];
    [mystery] = unseen.splice(Math.floor(Math.random() * unseen.length), 1);
    stage = 0;
    [log, asked, frame].forEach((box) => box.replaceChildren());
    board.classList.remove("revealed");
    offerToWait();
  };

  wait.onclick = () => {
    stage += 1;
    say("Time passes.", `You have made small talk for ${passed()} turns in all.`);
    offerToWait();
  };
  board.querySelectorAll(".ask").forEach((button, place) => {
    const [question, answer] = questions[place];
    button.onclick = () => {
      const reply = mystery.replies[stage * questions.length + place];
      say(question, `${reply.text} (After ${passed()} turns, we looked for “${answer}” in its request.)`, reply.kind);
      asked.add(new Option(`After ${passed()} turns: ${question}`, reply.request, true, true));
    };
  });
  asked.oninput = () => showFrame(frame, board.dataset.requests, asked.value);
  for (const button of board.querySelectorAll(".suspect")) {
    button.onclick = () => {
      const mark = button.value === mystery.name ? "✓ Right." : "✗ Not quite.";
      part("verdict").textContent = `${mark} You guessed “${button.value}”, and the memory was “${mystery.name}”. What gives it away: ${mystery.sign}`;
      board.classList.add("revealed");
      asked.parentElement.hidden = !asked.length;
      if (asked.length) asked.oninput();
      part("verdict").scrollIntoView({ block: "center" });
    };
  }
  part("again").onclick = () => {
    start();
    board.scrollIntoView();
  };
  start();
}
