// Keeps live pages fresh, and helps with forms. Every page works without it.
"use strict";

const REFRESH_MS = 2000;
const PATIENCE_MS = 20000;

const main = document.getElementById("main");
const toggle = document.getElementById("live");
const stale = document.getElementById("stale");

// Changes `old` to match `fresh` in place, so that focus, scroll and typed text stay.
function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.isEqualNode(fresh) || old.matches("input, textarea, select")) return;
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}

// An element with an id is never reused for another, so Pause can't turn into Stop under a finger.
function patchChildren(old, fresh) {
  const keyOf = (node) => `${node.nodeName}#${node.id ?? ""}`;
  const spare = new Map();
  for (const node of old.childNodes) {
    if (!spare.has(keyOf(node))) spare.set(keyOf(node), []);
    spare.get(keyOf(node)).push(node);
  }
  const wanted = [...fresh.childNodes].map((node) => {
    const match = spare.get(keyOf(node))?.shift();
    if (match) patch(match, node);
    return match ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let place = old.firstChild;
  for (const node of wanted) {
    if (node === place) place = place.nextSibling;
    else old.insertBefore(node, place);
  }
}

function tell(trouble) {
  const text = trouble ? `Not up to date: ${trouble}` : "";
  if (stale.textContent !== text) stale.textContent = text;
}

async function refresh() {
  let response, page;
  try {
    response = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return tell("the monitor doesn't answer.");
  }
  const fresh = page.getElementById("main");
  const same = fresh?.dataset.live === main.dataset.live;
  if (!same && (response.ok || response.status === 404)) return location.reload();
  if (!same) return tell(page.getElementById("error")?.textContent ?? `HTTP ${response.status}`);
  tell("");
  if (!getSelection().isCollapsed) return; // someone is copying text
  const focused = document.activeElement;
  patchChildren(main, fresh);
  if (focused.isConnected && focused !== document.activeElement) {
    focused.focus({ preventScroll: true }); // its row has moved
  }
  document.title = page.title;
}

if (main.dataset.live) {
  const isOn = () => toggle.getAttribute("aria-pressed") === "true";
  toggle.hidden = false;
  toggle.addEventListener("click", () => toggle.setAttribute("aria-pressed", !isOn()));
  const turn = async () => {
    try {
      if (isOn() && !document.hidden) await refresh();
    } finally {
      setTimeout(turn, REFRESH_MS);
    }
  };
  setTimeout(turn, REFRESH_MS);
}

// What a button did is told once, and not again at each refresh.
const address = new URL(location.href);
if (["saved", "retried", "pushed"].some((name) => address.searchParams.has(name))) {
  address.search = "";
  setTimeout(() => history.replaceState(null, "", address), 3 * REFRESH_MS);
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// After Back, a browser puts back what was last typed, though the list is that of the address.
addEventListener("pageshow", (event) => {
  if (event.persisted) document.querySelector('form[role="search"]')?.reset();
});

const start = document.getElementById("start");
if (start) {
  const { timezone, file } = start.elements;
  timezone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
  file.addEventListener("change", () => {
    const tooLarge = file.files[0]?.size > file.dataset.maxMib * 2 ** 20 - 4096;
    file.setCustomValidity(tooLarge ? "This file is too large to upload: use focuscrawl task add." : "");
  });
}

const editor = document.getElementById("yaml");
if (editor) {
  const numbers = editor.previousElementSibling;
  editor.addEventListener("input", () => {
    const count = editor.value.split("\n").length;
    editor.rows = Math.max(count + 2, 18);
    numbers.replaceChildren(...Array.from({ length: count }, () => document.createElement("li")));
  });
  for (const link of document.querySelectorAll("[data-line]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const lines = editor.value.split("\n").slice(0, Number(link.dataset.line));
      const end = lines.join("\n").length;
      editor.focus();
      editor.setSelectionRange(end - lines.at(-1).length, end);
    });
  }
  let sent = false;
  editor.form.addEventListener("submit", () => (sent = true));
  addEventListener("pageshow", () => (sent = false));
  addEventListener("beforeunload", (event) => {
    const unsaved = "unsaved" in editor.form.dataset || editor.value !== editor.defaultValue;
    if (unsaved && !sent) event.preventDefault();
  });
  document.getElementById("preview")?.scrollIntoView({ block: "nearest" });
}
