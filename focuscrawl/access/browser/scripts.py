"""The JavaScript that is run in a page. All of it looks into open shadow roots."""

_ALL = """const all = (root = document, found = []) => {
    for (const one of root.querySelectorAll("*")) {
      found.push(one);
      if (one.shadowRoot) all(one.shadowRoot, found);
    }
    return found;
  };
  const shows = one => one.getClientRects().length && getComputedStyle(one).visibility != "hidden";
  const words = text => (text || "").replace(/\\s+/g, " ").trim();"""
# In the page, so that a banner that covers the element doesn't matter.
_CLICK = """const click = one => {
    one.scrollIntoView({block: "center", behavior: "instant"});
    const how = {bubbles: true, cancelable: true, composed: true, view: window};
    for (const kind of ["mousedown", "mouseup", "click"]) {
      one.dispatchEvent(new MouseEvent(kind, how));
    }
  };"""


def _function(parameters: str, body: str) -> str:
    return f"async ({parameters}) => {{ {_ALL} {_CLICK} {body} }}"


# The numbers of elements before and after a pause, which is taken in the page so that a busy
# browser isn't mistaken for a quiet one. -1 while the page is loading.
SIZES = _function(
    "ms",
    """const size = () =>
    document.readyState == "loading" || document.querySelector("meta[data-passing]")
      ? -1 : all().length;
  if (ms && document.readyState == "loading") await new Promise(resolve => {
    document.addEventListener("readystatechange", resolve, {once: true});
    setTimeout(resolve, ms);
  });
  const before = size();
  if (ms) await new Promise(resolve => setTimeout(resolve, ms));
  return [before, size()];""",
)

# From a little above the end, or a page that is there already would get no event. Lists also
# scroll in boxes of their own.
SCROLL = _function(
    "",
    """const scrolls = box => box.scrollHeight > box.clientHeight + 20
    && /auto|scroll/.test(getComputedStyle(box).overflowY);
  const boxes = [document.scrollingElement, ...all().filter(scrolls)];
  for (const screens of [2.5, 0]) {
    for (const box of boxes) {
      box?.scrollTo({top: box.scrollHeight - screens * box.clientHeight, behavior: "instant"});
    }
    await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve, 20)));
  }
  if (document.scrollingElement?.scrollTop == 0) dispatchEvent(new Event("scroll"));""",
)

CLICK_LAST = _function(
    "buttons",
    """const button = buttons.findLast(one => !one.disabled && one.getClientRects().length);
  if (button) click(button);""",
)

# The page's HTML, or null if it is too long. It is a copy that is changed: shadow roots become
# ordinary children, links to routes get their whole URL, and a `base` says where links start
# from if a script has changed the address.
SNAPSHOT = _function(
    "[most, url]",
    """let root = document.documentElement;
  if (!root) return "";
  const moved = url && location.href.split("#")[0] != url.split("#")[0]
    && !document.querySelector("base[href]");
  const routes = 'a[href^="#"]:is([href*="/"], [href^="#!"], [href*="="]), '
    + `a[href*="${location.pathname}#"]`;
  if (moved || document.querySelector(routes) || all().some(one => one.shadowRoot)) {
    const inert = document.implementation.createHTMLDocument(), copied = new Set();
    const copy = (node, parent) => {
      if (copied.has(node)) return;
      copied.add(node);
      if (node.localName == "slot" && node.assignedNodes?.().length) {
        return node.assignedNodes().forEach(one => copy(one, parent));
      }
      const twin = parent.appendChild(inert.importNode(node, node.localName == "template"));
      if (node.matches?.(routes)) twin.setAttribute("href", node.href);
      if (node.matches?.(routes)) twin.setAttribute("data-focuscrawl-route", "");
      for (const one of node.shadowRoot?.childNodes ?? []) copy(one, twin);
      for (const one of node.childNodes) copy(one, twin);
    };
    copy(root, inert.body);
    root = inert.body.firstChild;
    const base = Object.assign(inert.createElement("base"), {href: location.href});
    if (moved) root.querySelector("head")?.prepend(base);
  }
  const html = "<!DOCTYPE html>" + root.outerHTML;
  return html.length > most ? null : html;""",
)

# The texts and the URLs that the page has, each once, and the number of its elements.
CONTENT = _function(
    "",
    """const texts = new Set(), urls = new Set(), elements = all();
  for (const one of elements) {
    if (/^(script|style|noscript|title)$/.test(one.localName)) continue;
    if (one.localName == "a" && typeof one.href == "string") urls.add(one.href);
    for (const node of [...one.childNodes, ...one.shadowRoot?.childNodes ?? []]) {
      if (node.nodeType == 3 && node.data.trim()) texts.add(words(node.data).slice(0, 300));
    }
  }
  return [[...texts].slice(0, 50000), [...urls].slice(0, 50000), elements.length];""",
)

# What a visitor could click without leaving the page or sending what was typed: for each its
# label, its names, those of what holds it, and whether it is plainly a control.
CONTROLS = _function(
    "",
    """const personal = "textarea, [type=password], [type=email], [type=file], [type=tel]";
  const off = ':disabled, [aria-disabled="true"], .disabled, .is-disabled, [class*="-disabled"]';
  const names = one => one ? `${one.getAttribute("class") || ""} ${one.id}`.toLowerCase() : "";
  const found = [], kept = [];
  for (const one of all().slice(-20000)) {
    const plain = one.matches("a, button, [role=button], [onclick], [type=button], [type=submit]");
    const small = one.childElementCount < 2 && /^(div|span|li|i|p)$/.test(one.localName);
    if (!plain && !small) continue;
    const told = ["aria-label", "title", "value"].map(name => one.getAttribute(name)).find(Boolean);
    const label = words(one.textContent) || words(told);
    if (label.length > 50 || !(label || /next/.test(names(one))) || !shows(one)) continue;
    const href = one.closest("a[href]")?.getAttribute("href") ?? "";
    if (!/^(#!?$|#[\\w-]+$|javascript:|$)/i.test(href) || one.querySelector("a, button")) continue;
    if (one.closest(off) || one.closest("form")?.querySelector(personal)) continue;
    if (!plain && one.closest("a, button")) continue;
    const up = one.parentElement;
    const around = [up, up?.parentElement, up?.parentElement?.parentElement].map(names).join(" ");
    const own = `${names(one)} ${(one.getAttribute("aria-label") || "").toLowerCase()}`;
    const pointed = getComputedStyle(one).cursor == "pointer";
    found.push([label.toLowerCase(), own, around, plain || pointed]);
    kept.push(one);
  }
  window[Symbol.for("focuscrawl")] = kept;
  return found;""",
)
CLICK_CONTROL = _function("at", """click(window[Symbol.for("focuscrawl")][at]);""")

# Clicks the innermost element that says the title. With `label`, it is the control of its row that
# says that instead. What would open in a new window opens in this one. Returns the labels of the
# row's controls, or null if there is no such title.
CLICK_TITLE = _function(
    "[title, label]",
    """const text = one => words(one.textContent).toLowerCase();
  const says = one => text(one).includes(words(title).toLowerCase());
  const fits = all().filter(one => !/^(script|style|title|option)$/.test(one.localName)
    && one.textContent.length < title.length + 200 && says(one) && shows(one)
    && ![...one.children].some(says));
  let one = fits.sort((a, b) => text(a).length - text(b).length)[0], controls = [];
  if (!one) return null;
  for (let up = one, height = 0; up && height < 4 && !controls.length; height++) {
    controls = [...up.querySelectorAll("a, button, [role=button]")].slice(0, 4);
    up = up.parentElement;
  }
  if (label !== null) one = controls.find(control => text(control) == label) ?? one;
  window.open = url => { if (url) location.href = url; };
  one.closest("a")?.removeAttribute("target");
  click(one);
  return controls.map(text);""",
)
