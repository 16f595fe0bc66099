// Lesson 8's game. The simulator has already answered each question after each wait.
for (const board of document.querySelectorAll("[data-game]")) {
  const { waits, questions, mysteries } = JSON.parse(board.dataset.game);
  const part = (name) => board.querySelector(`[data-part=${name}]`);
  const [log, wait, asked, frame] = ["log", "wait", "asked", "frame"].map(part);
  let unseen = [];
  let mystery, stage;

  const say = (className, textContent) => {
    log.append(Object.assign(document.createElement("div"), { className, textContent }));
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
    board.classList.remove("m-revealed");
    offerToWait();
  };

  wait.onclick = () => {
    stage += 1;
    say("m-gap", `${waits[stage - 1]} turns of small talk`);
    offerToWait();
  };
  board.querySelectorAll("[data-part=ask]").forEach((button, place) => {
    const [question, answer] = questions[place];
    button.onclick = () => {
      const reply = mystery.replies[stage * questions.length + place];
      say("m-bubble m-user", question);
      say(`m-verdict m-${reply.outcome}`, `${reply.text} We looked for “${answer}” in its request.`);
      button.scrollIntoView({ block: "nearest" });
      asked.add(new Option(`After ${passed()} turns: ${question}`, reply.request, true, true));
    };
  });
  asked.oninput = () => showFrame(frame, board.dataset.requests, asked.value);
  for (const button of board.querySelectorAll("[data-part=suspect]")) {
    button.onclick = () => {
      const mark = button.value === mystery.name ? "✓ Right." : "✗ Not quite.";
      part("verdict").textContent = `${mark} You guessed “${button.value}”, and the memory was “${mystery.name}”. What gives it away: ${mystery.sign}`;
      part("verdict").className = `m-verdict ${button.value === mystery.name ? "m-yes" : "m-no"}`;
      board.classList.add("m-revealed");
      asked.parentElement.hidden = !asked.length;
      if (asked.length) asked.oninput();
      part("verdict").focus();
    };
  }
  part("again").onclick = () => {
    start();
    part("ask").focus();
  };
  start();
}
