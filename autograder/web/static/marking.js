// The marking form works without this. It adds keys, and sends the form without leaving the page, so that a save
// that fails loses nothing.
const PATIENCE_MS = 45_000;
const byId = (id) => document.getElementById(id);
document.documentElement.classList.add("has-script");

async function send(form, button, mayRetry = true) {
  const body = new URLSearchParams(new FormData(form, button));
  form.inert = true;
  let answer, page;
  try {
    answer = await fetch(form.action, { method: "POST", body, signal: AbortSignal.timeout(PATIENCE_MS) });
    page = new DOMParser().parseFromString(await answer.text(), "text/html");
  } catch {
    return fail(form);
  }
  if (page.querySelector("link[href$='marking.css']")) return show(page, answer.url);
  if (!page.getElementById("unsaved")) return fail(form, page.querySelector("[role=alert]")?.textContent);
  // The marker may have signed in again, which ends the form's token.
  form.elements.csrf_token.value = page.querySelector("#unsaved [name=csrf_token]").value;
  if (answer.status === 400 && mayRetry) return send(form, button, false);
  fail(form, page.getElementById("cause").textContent);
}

function fail(form, cause) {
  const failure = byId("failure");
  byId("cause").textContent = cause ?? failure.dataset.noServer;
  document.querySelector("main > .notice.good")?.remove();
  failure.hidden = form.inert = false;
  failure.focus();
}

function show(page, url) {
  document.querySelector("main").replaceWith(page.querySelector("main"));
  document.title = page.title;
  if (url !== location.href) history.pushState(null, "", url);
  shown = location.pathname + location.search;
  scrollTo(0, 0);
  showItemsScore();
  const start = document.querySelector("#failure:not([hidden]), h1");
  start.tabIndex = -1;
  start.focus();
}

function showItemsScore() {
  const items = byId("items");
  if (!items) return;
  const ticked = [...items.querySelectorAll(":checked")];
  const sum = ticked.reduce((total, box) => total + Number(box.dataset.effect), Number(items.dataset.start));
  const score = Math.min(Math.max(sum, 0), items.dataset.points).toLocaleString(document.documentElement.lang);
  byId("score").placeholder = ticked.length ? score : byId("score").dataset.automatic;
}

function press(control) {
  if (control.matches("textarea, [type=text]")) {
    control.focus();
    if (control.id === "score") control.select();
  } else {
    control.click();
    if (control.matches("details[open] > summary")) control.parentElement.querySelector("input").focus();
  }
}

addEventListener("keydown", (event) => {
  const form = byId("mark");
  if (!form || form.inert) return;
  const typing = event.target.matches("textarea, [type=text]");
  // By its place too, since a French keyboard needs Shift for digits.
  const key = /^Digit\d$/.test(event.code) ? event.code.at(-1) : event.key.toUpperCase();
  if (event.key === "Escape" && typing) return document.querySelector("h1").focus({ preventScroll: true });
  if (event.key === "Enter" && event.target.matches("#new-item input")) {
    event.preventDefault();
    return form.querySelector("#new-item button").click();
  }
  const modified = event.ctrlKey || event.metaKey;
  const onward = event.key === "Enter" && (modified || event.target.matches("h1"));
  if (!onward && (typing || modified || event.altKey || !/^\w$/.test(key))) return;
  const control = onward ? byId("onward") : form.querySelector(`[aria-keyshortcuts="${key}"]`);
  if (!control) return;
  event.preventDefault();
  press(control);
});

addEventListener("input", ({ target }) => {
  if (target.form?.id !== "mark") return;
  target.form.dataset.changed = "";
  if (target.name === "ticked") {
    byId("score").value = ""; // a typed score would overrule the items
    showItemsScore();
  }
});

addEventListener("submit", (event) => {
  if (event.target.id !== "mark") return;
  event.preventDefault();
  if (!event.target.inert) send(event.target, event.submitter);
});

addEventListener("click", ({ target }) => {
  if (target.matches("[data-drops]")) delete byId("mark").dataset.changed;
  if (target.id === "tick-all") for (const box of document.querySelectorAll("[data-unmarked]")) box.checked = true;
});

addEventListener("beforeunload", (event) => {
  if (document.querySelector("#mark[data-changed]")) event.preventDefault();
});

// Going back shows the answer as it is now. The skip link changes only the hash.
let shown = location.pathname + location.search;
addEventListener("popstate", () => {
  if (shown !== location.pathname + location.search) location.reload();
});

showItemsScore();
document.querySelector("#failure:not([hidden]), .top h1")?.focus({ preventScroll: true });
