"use strict";
// What the check page and the claims page share. Foreign text only ever reaches a page as text nodes.

const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const data = JSON.parse(byId("data").textContent);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const muted = (...children) => element("span", "muted", ...children);
const withCode = (text) => text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? element("code", "", part) : part));

// A page's state is a flat object of strings, held in the address as "#ID?name=value&name=value".
function readAddress() {
  const [, id, query] = location.hash.match(/^#?([^?]*)\??(.*)/);
  return { ...Object.fromEntries(new URLSearchParams(query)), id };
}

function addressOf({ id, ...rest }) {
  const query = String(new URLSearchParams(Object.entries(rest).filter(([, value]) => value)));
  return `#${id ?? ""}${query && `?${query}`}`;
}

function writeAddress(state, replace) {
  const address = addressOf(state);
  if (address !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", address);
}

// Calls `show` now, and after Back, Forward or an edit of the address.
function followAddress(show) {
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => show(readAddress()));
  show(readAddress());
}

// Sets a select, and returns its value. An address can name an option that this page lacks.
function choose(select, value) {
  select.value = value ?? "";
  if (select.selectedIndex < 0) select.selectedIndex = 0;
  return select.value;
}

// One search is one entry of the history, however many keys it took.
function onSearch(box, search) {
  let written = null;
  box.oninput = () => {
    search(box.value, location.hash === written);
    written = location.hash;
  };
  box.onblur = () => (written = null);
}

// A text box keeps every key but Enter and Escape, which leave it. A select keeps only up and down, so
// that the keys go on working after a filter was chosen.
function bindKeys(keys) {
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (target.matches("input:not([type=checkbox])")) {
      if (key !== "Enter" && key !== "Escape") return;
      event.preventDefault();
      target.blur();
    }
    if (!Object.hasOwn(keys, key) || (target.matches("select") && /^Arrow(Up|Down)/.test(key))) return;
    event.preventDefault();
    keys[key](target);
  });
}
