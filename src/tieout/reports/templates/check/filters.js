// The filters: their controls, and what they let through.

const SELECTS = ["severity", "rule", "folder", "mark"];
const NO_FILTERS = Object.fromEntries([...SELECTS, "q", "status", "reworded"].map((name) => [name, ""]));
const chips = all("[data-filter]");
const filtersOf = (state) => addressOf(Object.fromEntries(Object.keys(NO_FILTERS).map((name) => [name, state[name]])));

// "a/b/c.py" is in "a/" and "a/b/", and "c.py" is in "./".
function foldersOf(path) {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
  return folders.length ? folders : ["./"];
}

const isIn = (folder, path) => (folder === "./" ? !path.includes("/") : path.startsWith(folder));
const severitiesOf = (card) => (card.isAlarm ? ["alarm", card.severity] : [card.severity]);

// Each option says how many findings it leaves.
function addOptions(name, valuesOf, more = [], order) {
  const counts = new Map(more.map((value) => [value, 0]));
  for (const card of cards) for (const value of new Set(valuesOf(card))) counts.set(value, (counts.get(value) ?? 0) + 1);
  for (const value of order?.filter((each) => counts.has(each)) ?? [...counts.keys()].sort()) {
    byId(name).append(new Option(`${value} (${counts.get(value).toLocaleString("en")})`, value));
  }
}

addOptions("severity", severitiesOf, [], ["alarm", "error", "warning", "open item", "note", "waived"]);
addOptions("rule", (card) => [card.rule]);
addOptions("folder", (card) => card.paths.flatMap(foldersOf), groups.flatMap(({ rows }) => foldersOf(rows[0].before.path)));

// Sets the controls, and returns the filters that they then say.
function setControls(wanted) {
  const filters = Object.fromEntries(SELECTS.map((name) => [name, choose(byId(name), wanted[name])]));
  for (const chip of chips) chip.ariaPressed = String((wanted.status ?? "").split(",").includes(chip.dataset.filter));
  byId("search").value = wanted.q ?? "";
  byId("reworded").checked = Boolean(wanted.reworded);
  return { ...filters, q: wanted.q, reworded: wanted.reworded, status: pressedStatuses() };
}

const pressedStatuses = () => chips.filter((chip) => chip.ariaPressed === "true").map((chip) => chip.dataset.filter).join();

function cardText({ node, before, after }) {
  const said = all(".title, footer", node).map((part) => part.textContent);
  // The lines around the finding are only context, so a word in them is no match.
  const own = (side) => side && { ...side, lines: side.lines.slice(side.line - side.first, side.endLine - side.first + 1) };
  return [...said, sideText(own(before)), sideText(own(after))].join("\n");
}

const rowText = (row) => [row.finding, row.reason, sideText(row.before), sideText(row.after)].join("\n");

// A row has the severity, rule and mark of its finding.
function matcher({ severity, rule, folder, mark, q, status, reworded }) {
  const words = (q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const says = (item, text) => words.every((word) => (item.text ??= text(item).toLowerCase()).includes(word));
  const fits = (card) =>
    (!severity || severitiesOf(card).includes(severity)) &&
    (!rule || card.rule === rule) &&
    (!mark || (card.severity !== "waived" && (card.mark || "none") === mark));
  const has = (statuses) => !status || statuses.some((each) => status.split(",").includes(each));
  const lies = (paths) => !folder || paths.some((path) => path && isIn(folder, path));
  return {
    card: (card) => fits(card) && has(card.statuses) && lies(card.paths) && says(card, cardText),
    row: (row) =>
      (cardsById.has(row.finding) ? fits(cardsById.get(row.finding)) : !(severity || rule || mark)) &&
      !(reworded && row.isVerbatim) &&
      has([row.status]) &&
      lies([row.before.path, row.after?.path]) &&
      says(row, rowText),
  };
}
