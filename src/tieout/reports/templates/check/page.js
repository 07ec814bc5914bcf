// Draws the lists for a state, and moves through them.

const PAGE = 50;
const OPEN_CARDS = 4;
const OPEN_ROWS = 30;
// What the address says: the current item's id, `fold`, and the filters.
let state = {};
let drawnFor = null;
const isUnfolded = () => (state.fold ? state.fold === "open" : data.everything);
const isFiltered = () => filtersOf(state) !== "#";

const lists = all("main > section").map((section) => {
  const isLedger = section.id === "ledger";
  const items = isLedger ? groups : cards.filter((card) => section.contains(card.node));
  const [holder, more] = all(".list, .more", section);
  // No alarm waits behind a button.
  const first = section.id === "alarms" ? Infinity : PAGE;
  const list = { section, holder, more, items, first, draw: isLedger ? drawGroup : drawCard, isLedger, matched: [] };
  more.onclick = () => extend(list, holder.children.length + 4 * PAGE);
  return list;
});
const itemsById = new Map([...cards, ...groups, ...groups.flatMap((group) => group.rows)].map((item) => [item.id, item]));
for (const group of groups) itemsById.set(`${group.id}-rest`, { group });

function extend({ holder, more, matched, draw, isLedger }, length) {
  for (const item of matched.slice(holder.children.length, length)) {
    holder.appendChild(draw(item)).unfold(isUnfolded() || item.isOpenAtFirst);
  }
  const left = matched.length - holder.children.length;
  more.hidden = !left;
  more.textContent = `Show more: ${counted(left, isLedger ? "function" : "finding")} left`;
}

function drawLists() {
  const matches = matcher(state);
  const found = cards.filter(matches.card);
  const open = found.filter((card, index) => !card.mark && (card.isAlarm || index < OPEN_CARDS)).slice(0, OPEN_CARDS);
  for (const card of cards) card.isOpenAtFirst = open.includes(card);
  let rows = 0;
  for (const group of groups) {
    group.shown = group.rows.filter(matches.row);
    const telling = group.shown.filter((row) => isFiltered() || !row.isVerbatim).length;
    group.isOpenAtFirst = telling > 0 && (rows += telling) <= OPEN_ROWS;
  }
  for (const list of lists) {
    list.matched = list.items.filter(list.isLedger ? (group) => group.shown.length : matches.card);
    list.section.hidden = !list.matched.length;
    list.holder.replaceChildren();
    extend(list, list.first);
  }
  const [shown, every] = ["shown", "rows"].map((name) => checksIn(groups.flatMap((group) => group[name])));
  const share = (some, total, noun) => (isFiltered() ? `${some.toLocaleString("en")} of ` : "") + counted(total, noun);
  const counts = `${share(found.length, cards.length, "finding")} and ${share(shown, every, "check")}`;
  byId("matches").textContent = isFiltered() ? `${counts} match` : counts;
  byId("clear").hidden = !isFiltered();
}

function firstMatch() {
  const item = lists.find((list) => list.matched.length)?.matched[0];
  return item?.shown?.find((row) => !row.isVerbatim) ?? item?.shown?.[0] ?? item;
}

// Draws and unfolds what it takes for an item to be on the page. Null if the filters leave it out.
function nodeOf(item) {
  const top = item.group ?? item;
  const list = lists.find((each) => each.matched.includes(top));
  if (!list || (item.status && !top.shown.includes(item))) return null;
  extend(list, list.matched.indexOf(top) + 1);
  if (item.node) item.node.unfold(true);
  if (item.group) byId(top.id).parentNode.unfold(true);
  if (item.isVerbatim) byId(`${top.id}-rest`)?.parentNode.unfold(true);
  return byId(item.id ?? `${top.id}-rest`);
}

// The part of the screen that the two bars leave free.
function clearArea() {
  const bar = document.querySelector("nav");
  const top = getComputedStyle(bar).position === "sticky" ? bar.offsetHeight : 0;
  return { top, bottom: innerHeight - byId("waive").offsetHeight };
}

function bringIntoView(node) {
  const [box, area] = [node.getBoundingClientRect(), clearArea()];
  // A finding that is taller than the screen shows its start.
  if (box.top < area.top || box.bottom > area.bottom) scrollBy(0, box.top - area.top - 8);
}

function setCurrent(node, replace) {
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  node?.setAttribute("aria-current", "true");
  if (node) state.id = node.id;
  writeAddress(state, replace);
}

function show(wanted, replace) {
  // A finding's id alone, as the terminal prints it, also works.
  const item = itemsById.get(wanted.id) ?? cardsById.get(wanted.id?.toLowerCase());
  state = { id: wanted.id, ...setControls(wanted), fold: wanted.fold };
  const layout = `${filtersOf(state)} ${state.fold ?? ""}`;
  if (layout !== drawnFor) drawLists();
  drawnFor = layout;
  const target = item ?? (isFiltered() ? firstMatch() : null);
  const node = target && nodeOf(target);
  // An id that was typed or linked wins over filters that would hide its item.
  if (item && !node && isFiltered()) return show({ ...state, ...NO_FILTERS }, replace);
  const isUnknown = Boolean(wanted.id) && !item && !byId(wanted.id);
  byId("nothing").hidden = !isUnknown && !(isFiltered() && !target);
  byId("nothing").textContent = isUnknown ? `Nothing on this page has the id ${wanted.id}.` : "Nothing matches these filters.";
  setCurrent(node, replace);
  const start = node ?? (wanted.id && byId(wanted.id));
  // On a narrow screen the search box would scroll away while it is typed in.
  if (start && (clearArea().top || document.activeElement !== byId("search"))) bringIntoView(start);
  else if (!start) scrollTo(0, 0);
}

const filter = (change, replace) => show({ ...state, id: "", ...change }, replace);

function currentInView() {
  const node = document.querySelector("[aria-current]");
  const [box, area] = [node?.getBoundingClientRect(), clearArea()];
  return node?.checkVisibility() && box.bottom > area.top && box.top < area.bottom ? node : null;
}

function focusOn(node) {
  (node.querySelector("summary") ?? node).focus({ preventScroll: true });
  bringIntoView(node);
}

// Goes on from the current item while that is on the screen, and otherwise from the top of the screen.
function step(selector, direction) {
  const [here, { top }] = [currentInView(), clearArea()];
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const isAhead = (stop) =>
    here ? here.compareDocumentPosition(stop) & side : stop.getBoundingClientRect().top >= top === direction > 0;
  const stops = all(selector).filter((stop) => stop.checkVisibility());
  if (direction < 0) stops.reverse();
  const next = stops.find(isAhead) ?? (selector.includes(".step") ? null : stops[0]);
  if (next?.matches(".more")) {
    next.click();
    step(selector, direction);
  } else if (next) {
    next.unfold?.(true);
    setCurrent(next);
    focusOn(next);
  }
}

function toggleMark(card, mark) {
  if (!card.node || card.severity === "waived") return;
  card.mark = card.mark === mark ? "" : mark;
  remember(card.key, card.mark);
  drawMark(card);
  drawProgress();
  if (!state.mark) {
    card.node.unfold(!card.mark);
    setCurrent(card.node, true);
    return bringIntoView(card.node);
  }
  // The finding has left the list that the filter shows, so its neighbour takes over.
  const listed = lists.flatMap((list) => (list.isLedger ? [] : list.matched));
  const neighbour = listed[listed.indexOf(card) + 1] ?? listed[listed.indexOf(card) - 1];
  drawnFor = null;
  filter({ id: neighbour?.id }, true);
}

// A key never marks what the reader cannot see.
function markCurrent(mark) {
  const here = currentInView();
  if (here) toggleMark(itemsById.get(here.id), mark);
  else step(".card", 1);
}

function toggleFolds() {
  const { top } = clearArea();
  const here = currentInView() ?? (scrollY ? all(".step").find((stop) => stop.getBoundingClientRect().top >= top) : null);
  show({ ...state, id: here?.id, fold: isUnfolded() ? "closed" : "open" });
}

const clearFilters = () => isFiltered() && show({ ...state, ...NO_FILTERS });

bindKeys({
  j: () => step(".step, .more", 1),
  k: () => step(".step", -1),
  n: () => step(".card, :not(#ledger) > .more", 1),
  p: () => step(".card", -1),
  d: () => markCurrent("done"),
  m: () => markCurrent("meant"),
  e: toggleFolds,
  "/": () => byId("search").focus(),
  Escape: (target) => target === byId("reason") || clearFilters(),
});

for (const name of SELECTS) byId(name).onchange = () => filter({ [name]: byId(name).value });
for (const chip of chips) {
  chip.onclick = () => {
    chip.ariaPressed = String(chip.ariaPressed !== "true");
    filter({ status: pressedStatuses() });
  };
}
onSearch(byId("search"), (q, replace) => filter({ q }, replace));
byId("reworded").onchange = () => filter({ reworded: byId("reworded").checked ? "1" : "" });
byId("clear").onclick = clearFilters;
document.querySelector("main").addEventListener("click", ({ target }) => {
  const item = target.closest(".step");
  if (item && !target.closest("button")) setCurrent(item, true);
});
// The same page may be open in another tab.
addEventListener("storage", ({ key }) => {
  if (key && !key.startsWith(STORE)) return;
  readMarks();
  cards.forEach(drawMark);
  drawProgress();
  if (state.mark) drawLists();
});

readMarks();
drawProgress();
document.body.classList.add("ready");
followAddress((wanted) => show(wanted, true));
