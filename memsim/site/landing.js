// A link to a section passes the questions before it, and leaves them unanswered. It opens that
// section's own, since whoever follows the link has come to see the result.
function land(fromThisPage) {
  const heading = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const notice = document.querySelector(".m-midway");
  if (!heading || !notice) return;
  const before = [...heading.parentElement.children];
  const after = before.splice(before.indexOf(heading)).slice(1);
  for (const block of before) block.classList.add("m-passed");
  const end = after.findIndex((block) => block.matches("h1, h2, h3"));
  for (const block of after.slice(0, end < 0 ? undefined : end)) {
    block.querySelector(".m-waiting")?.draw(SKIPPED);
  }
  heading.after(Object.assign(notice, { hidden: Boolean(fromThisPage) }));
  heading.scrollIntoView();
}
addEventListener("hashchange", land);
land();

// An explanation is folded for a browser that runs no script. Here it waits for its guess instead.
for (const fold of document.querySelectorAll(".m-explanation > details")) fold.open = true;
