// Findings, their marks, and the command that waives those that are meant. See html.py for the data.

// All local files can share one storage, so a key names the page. "1" is the version of this format.
const STORE = `tieout:1:${location.pathname}:`;
const unsaved = new Map();

// A browser can refuse storage, as in a sandboxed frame. The marks then last until the page is closed.
function recall(key) {
  try {
    return unsaved.get(key) ?? localStorage.getItem(STORE + key) ?? "";
  } catch {
    return "";
  }
}

function remember(key, value) {
  try {
    if (value) localStorage.setItem(STORE + key, value);
    else localStorage.removeItem(STORE + key);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}

const cards = data.cards.map(([finding, digest, severity, rule, statuses, paths, match, before, after]) => ({
  id: `finding-${finding}`,
  finding,
  key: `${finding}:${digest}`,
  severity,
  isAlarm: severity === "error" || severity === "warning",
  rule,
  statuses,
  paths: paths.map(textOf),
  match,
  before: readSide(before),
  after: readSide(after),
  node: byId(`finding-${finding}`),
}));
const cardsById = new Map(cards.map((card) => [card.finding, card]));

function readMarks() {
  for (const card of cards) card.mark = card.severity === "waived" ? "" : recall(card.key);
  byId("reason").value = recall("reason");
}

function drawCard(card) {
  const { node } = card;
  if (node.unfold) return node;
  const summary = node.firstElementChild;
  const buttons = Object.entries({ done: "Looked at, or mended", meant: "Intended: waive it" }).map(([mark, title]) => {
    const button = element("button", mark, mark);
    return Object.assign(button, { type: "button", title, value: mark, onclick: () => toggleMark(card, mark) });
  });
  if (card.severity !== "waived") summary.append(element("span", "marks", ...buttons));
  drawMark(card);
  return fillOnOpen(node, () => (card.before || card.after) && summary.after(drawPair(card)));
}

function drawMark({ node, mark }) {
  node.dataset.mark = mark;
  for (const button of all(".marks button", node)) button.ariaPressed = String(button.value === mark);
}

function drawProgress() {
  const parts = ["alarm", "open item", "note"]
    .map((noun) => [noun, cards.filter((card) => (card.isAlarm ? "alarm" : card.severity) === noun)])
    .filter(([, some]) => some.length)
    .map(([noun, some]) => `${some.filter((card) => card.mark).length} of ${counted(some.length, noun)}`);
  const caution = unsaved.size ? ". This browser does not keep them." : "";
  byId("progress").textContent = parts.length ? `Marked ${parts.join(", ")}${caution}` : "";
  drawCommand();
}

function drawCommand() {
  const ids = cards.filter((card) => card.mark === "meant").map((card) => card.finding);
  const reason = byId("reason").value.trim();
  const quoted = `'${reason.replaceAll("'", "'\\''")}'`;
  // After a space, a reason such as "-Werror" would be read as an option.
  const options = `--reason${reason.startsWith("-") ? "=" : " "}${quoted}${data.base && ` --base ${data.base}`}`;
  byId("waive").hidden = !ids.length;
  byId("meant").textContent = `Waive ${counted(ids.length, "finding")}`;
  byId("command").textContent =
    byId("form").value === "trailer" ? `${data.trailer}: ${ids.join(" ")} ${reason}` : `tieout waive ${ids.join(" ")} ${options}`;
  byId("copy").disabled = !reason;
  byId("copy").textContent = reason ? "Copy" : "Give a reason";
}

byId("form").onchange = drawCommand;
byId("reason").oninput = () => {
  remember("reason", byId("reason").value);
  drawCommand();
};
byId("copy").onclick = async () => {
  getSelection().selectAllChildren(byId("command"));
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    byId("copy").textContent = "Press Ctrl+C";
  }
};
