// An element with an id and `data-live` follows the server. Once it is gone there, the page reloads.
const EVERY_MS = 700;

async function follow(element) {
  try {
    const answer = await fetch(location.href);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const fresh = page.getElementById(element.id);
    if (!fresh?.hasAttribute("data-live")) return location.reload();
    if (fresh.innerHTML !== element.innerHTML && !element.contains(document.activeElement)) {
      element.replaceChildren(...fresh.childNodes);
    }
  } catch {
    // The server is restarting, and will carry on with the task.
  }
  setTimeout(follow, EVERY_MS, element);
}

for (const element of document.querySelectorAll("[data-live]")) setTimeout(follow, EVERY_MS, element);
