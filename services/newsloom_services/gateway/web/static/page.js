// Every view works without this file. It adds the story picker, live figures and a shortcut.

const REFRESH_MS = 2000;
const TYPING_PAUSE_MS = 150;

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  const plain = !(event.ctrlKey || event.metaKey || event.altKey);
  if (event.key === "/" && plain && search && !event.target.closest("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
});

// After Back, a browser would fill the form with the filters that were undone.
addEventListener("pageshow", (event) => event.persisted && document.querySelector(".filters")?.reset());

document.querySelector("[name=zone]").addEventListener("focus", () => {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = new Set([own, "UTC", ...Intl.supportedValuesOf("timeZone")]);
  document.querySelector("#zones").replaceChildren(...[...zones].map((zone) => new Option(zone)));
});

// Pointing at a shared word lights it in both stories.
for (const type of ["mouseover", "focusin"]) {
  document.addEventListener(type, (event) => {
    const word = event.target.closest?.("mark")?.dataset.word;
    for (const mark of document.querySelectorAll("mark[data-word]")) {
      mark.classList.toggle("lit", mark.dataset.word === word);
    }
  });
}

function setUpPicker(picker) {
  const side = picker.closest("fieldset");
  const input = picker.querySelector("input");
  const list = picker.querySelector("ul");
  const [id, text] = [side.querySelector("[data-id]"), side.querySelector("textarea")];
  let stories = [];
  let active = -1;
  let timer;

  function show(found, message) {
    stories = found;
    const options = found.map((story, index) => {
      const option = document.createElement("li");
      Object.assign(option, { id: `${list.id}-${index}`, role: "option" });
      option.textContent = story.title || story.excerpt;
      option.addEventListener("mousedown", () => choose(story));
      return option;
    });
    const note = Object.assign(document.createElement("li"), { textContent: message });
    list.replaceChildren(...(found.length ? options : [note]));
    list.hidden = !found.length && !message;
    input.ariaExpanded = String(!list.hidden);
    activate(-1);
  }

  function activate(index) {
    active = index;
    [...list.children].forEach((option, at) => (option.ariaSelected = String(at === index)));
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }

  function choose(story) {
    id.value = story.id;
    input.value = story.title || story.excerpt;
    text.value = "";
    show([]);
  }

  async function search(query) {
    let [found, message] = [[], "The search failed. Try again in a moment."];
    try {
      const response = await fetch(`/api/stories?${new URLSearchParams({ query, page_size: 7 })}`);
      if (response.ok) [found, message] = [(await response.json()).items, "No story matches."];
      if (response.status === 401) message = "Your session has ended. Press Compare to sign in again.";
    } catch {
      // The message already says so.
    }
    if (input.value === query && document.activeElement === input) show(found, message);
  }

  input.addEventListener("input", () => {
    id.value = "";
    clearTimeout(timer);
    if (input.value.trim()) timer = setTimeout(search, TYPING_PAUSE_MS, input.value);
    else show([]);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step && stories.length) activate(Math.min(Math.max(active + step, 0), stories.length - 1));
    else if (event.key === "Enter" && stories.length) choose(stories[Math.max(active, 0)]);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", () => show([]));
  text.addEventListener("input", () => (id.value = input.value = ""));
  picker.hidden = false;
}

function keepLive(region) {
  const pause = document.querySelector("#pause");
  const lost = document.querySelector("#lost");
  let paused = false;
  pause.hidden = false;
  pause.addEventListener("click", () => {
    paused = !paused;
    pause.textContent = paused ? "Resume" : "Pause";
  });

  async function refresh() {
    if (!paused && !document.hidden) {
      try {
        const response = await fetch(location.pathname, { signal: AbortSignal.timeout(10000) });
        // The session has ended, and the page itself asks for the token.
        if (response.status === 401) return location.reload();
        const page = new DOMParser().parseFromString(await response.text(), "text/html");
        region.replaceChildren(...page.querySelector("#live").childNodes);
        lost.hidden = true;
      } catch {
        lost.hidden = false;
      }
    }
    setTimeout(refresh, REFRESH_MS);
  }
  setTimeout(refresh, REFRESH_MS / 2);
}

document.querySelectorAll(".picker").forEach(setUpPicker);
document.querySelectorAll("#live").forEach(keepLive);
