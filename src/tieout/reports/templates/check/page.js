const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const search = document.getElementById("search");
const reworded = document.getElementById("reworded");
const chips = all("[data-filter]");
const items = all(".card, .row");
const folds = all("details");
const openAtFirst = new Set(folds.filter((fold) => fold.open));
const texts = new Map();

function textOf(item) {
  if (!texts.has(item)) {
    const title = item.closest("#ledger .group")?.querySelectorAll("summary code") ?? [];
    texts.set(item, [item, ...title].map((node) => node.textContent).join(" ").toLowerCase());
  }
  return texts.get(item);
}

function applyFilters() {
  const statuses = chips.filter((chip) => chip.ariaPressed === "true").map((chip) => chip.dataset.filter);
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isFiltered = statuses.length > 0 || words.length > 0 || reworded.checked;
  for (const item of items) {
    item.hidden =
      (statuses.length > 0 && !statuses.some((status) => item.dataset.status.includes(status))) ||
      (reworded.checked && item.classList.contains("verbatim")) ||
      !words.every((word) => textOf(item).includes(word));
  }
  for (const holder of [...folds, ...all("#alarms, #notes, #ledger")]) {
    holder.hidden = !holder.querySelector(":is(.card, .row):not([hidden])");
  }
  for (const fold of folds) fold.open = isFiltered || openAtFirst.has(fold);
  document.getElementById("nothing").hidden = !isFiltered || items.some((item) => !item.hidden);
}

function clearFilters() {
  search.value = "";
  reworded.checked = false;
  for (const chip of chips) chip.ariaPressed = "false";
  applyFilters();
}

function step(selector, direction) {
  const here = document.activeElement.closest(".step");
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const stops = direction > 0 ? all(selector) : all(selector).reverse();
  const shown = (stop) => stop.checkVisibility();
  const next = stops.find((stop) => (!here || here.compareDocumentPosition(stop) & side) && shown(stop));
  // Steps stop at the ends of the page; alarms go round.
  const target = next ?? (selector === ".alarm" ? stops.find(shown) : here);
  target?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: "nearest" });
}

function unfoldAll() {
  const open = folds.some((fold) => !fold.open);
  for (const fold of folds) fold.open = open || openAtFirst.has(fold);
}

const keys = {
  j: () => step(".step", 1),
  k: () => step(".step", -1),
  n: () => step(".alarm", 1),
  p: () => step(".alarm", -1),
  e: unfoldAll,
  "/": () => search.focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") {
    clearFilters();
    search.blur();
  } else if (event.target === search) {
    if (event.key === "Enter") step(".card, .row", 1);
  } else if (Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
});
for (const chip of chips) {
  chip.addEventListener("click", () => {
    chip.ariaPressed = String(chip.ariaPressed !== "true");
    applyFilters();
  });
}
// A row links to its finding, which a filter may have hidden.
for (const link of all(".row a")) {
  link.addEventListener("click", () => document.getElementById(link.hash.slice(1)).hidden && clearFilters());
}
search.addEventListener("input", applyFilters);
reworded.addEventListener("change", applyFilters);
