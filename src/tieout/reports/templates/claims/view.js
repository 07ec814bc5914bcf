const UNSETTLED = ["unknown", "unreadable", "running", "empty"];
const tone = (state) => (["backed", "pass"].includes(state) ? "pass" : UNSETTLED.includes(state) ? "unknown" : "fail");
const RANK = { fail: 0, unknown: 1, pass: 2 };
const MARKS = { prompt: "prompt", edit: "✎", note: "report", gap: "gap", claim: "claim" };

const stories = data.replays
  .flatMap(({ stories, moments }) => stories.map((story) => ({ ...story, moments })))
  .sort((a, b) => RANK[tone(a.claim.verdict)] - RANK[tone(b.claim.verdict)]);
// The same words about the same run have the same id, so a repeat is addressed as "ID-2".
const repeats = new Map();
for (const story of stories) {
  const { id } = story.claim;
  repeats.set(id, (repeats.get(id) ?? 0) + 1);
  story.id = repeats.get(id) > 1 ? `${id}-${repeats.get(id)}` : id;
}
const FIRST_VERDICT = stories[0]?.claim.verdict === "backed" ? "all" : "problems";

// What the address says: id, verdict, kind, q, hide, step and raw.
let state = {};
// What is drawn. `steps` and `step` are positions in the story's steps.
const drawn = { filters: null, listed: [], story: null, hide: null, steps: [], step: 0 };

const badge = (text) => element("span", `badge ${tone(text)}`, text);
const fileName = (path) => path.split(/[/\\]/).pop();
const momentAt = (step) => drawn.story.moments[drawn.story.steps[step]];

function link(text, change) {
  const made = element("a", "", text);
  made.href = addressOf({ ...state, ...change });
  made.onclick = (event) => {
    event.preventDefault();
    go(change);
  };
  return made;
}

function markCurrent(parent, current) {
  parent.querySelector("[aria-current]")?.removeAttribute("aria-current");
  current.setAttribute("aria-current", "true");
}

function matches({ claim }, { verdict, kind, q }) {
  const text = [claim.quote, claim.why, claim.file, claim.agent, claim.id].join(" ").toLowerCase();
  const group = verdict || FIRST_VERDICT;
  const wanted = group === "problems" ? claim.verdict !== "backed" : ["all", claim.verdict].includes(group);
  return wanted && (!kind || kind === claim.kind) && text.includes((q ?? "").trim().toLowerCase());
}

function listItem(story) {
  const { claim } = story;
  const facts = element("div", "", badge(claim.verdict), ` ${claim.kind}`);
  const where = element("div", "muted", `${fileName(claim.file)}:${claim.line}`);
  story.button = element("button", "", facts, element("div", "", ...withCode(claim.quote)), where);
  story.button.onclick = () => openStory(story);
  return element("li", "", story.button);
}

function drawList() {
  drawn.listed = stories.filter((story) => matches(story, state));
  byId("heading").textContent = `${byId("verdict").selectedOptions[0].text} (${drawn.listed.length})`;
  byId("claims").replaceChildren();
  for (const story of drawn.listed) byId("claims").append((story.item ??= listItem(story)));
}

function drawClaim() {
  const { claim, cited } = drawn.story;
  const where = `in a ${claim.where === "pr" ? "pull request" : claim.where}, ${claim.file}:${claim.line}`;
  byId("facts").replaceChildren(badge(claim.verdict), ` ${claim.kind} claim `, muted(where));
  byId("quote").replaceChildren(...withCode(claim.quote));
  byId("why").replaceChildren(element("b", "", "Why: "), ...withCode(claim.why));
  byId("advice").replaceChildren(...(claim.advice ? [element("b", "", "Next: "), ...withCode(claim.advice)] : []));
  const items = claim.evidence.map((item, index) => {
    const label = item.file === claim.file ? `line ${item.line}` : `${fileName(item.file)}:${item.line}`;
    const jump = cited[index] === null ? label : link(label, { step: String(cited[index] + 1), raw: "1" });
    return element("li", "", jump, " ", ...withCode(item.text), muted(` (${item.known})`));
  });
  byId("evidence").replaceChildren(...items);
}

function marker(step) {
  const moment = momentAt(step);
  const { type } = moment;
  const sign = { pass: "✓", fail: "✗" }[moment.state] ?? "?";
  const text = type === "run" ? `${sign} ${moment.note.split(/[,:]/)[0]}` : MARKS[type];
  const colour = type === "run" || type === "claim" ? tone(moment.state) : (moment.state ?? "");
  const button = element("button", `${type} ${colour} ${drawn.story.cited.includes(step) ? "cited" : ""}`, text);
  button.title = moment.title;
  button.setAttribute("aria-label", `${type} ${moment.state ?? ""}: ${moment.title}`);
  button.dataset.step = step;
  button.onclick = () => go({ step: String(step + 1) });
  return button;
}

function drawTimeline(hidden) {
  const { steps, cited } = drawn.story;
  drawn.steps = [...steps.keys()].filter(
    (step) => step === steps.length - 1 || cited.includes(step) || !hidden.includes(momentAt(step).type),
  );
  const row = (agent) => {
    const cells = drawn.steps.map((step) => element("td", "", momentAt(step).agent === agent ? marker(step) : ""));
    return element("tr", "", element("th", "", element("div", "", agent)), ...cells);
  };
  byId("timeline").replaceChildren(...[...new Set(drawn.steps.map((step) => momentAt(step).agent))].map(row));
}

// The rows' labels stay put over the left of the timeline, so `scrollIntoView` could leave a step under them.
function scrollTimelineTo(button) {
  const scroller = byId("scroller");
  const [step, label, box] = [button, scroller.querySelector("th"), scroller].map((it) => it.getBoundingClientRect());
  scroller.scrollLeft += Math.min(0, step.left - label.right - 12) || Math.max(0, step.right - box.right + 12);
}

function drawPassage(pre, [before, found, after], atEnd) {
  const mark = element("mark", "", found);
  pre.replaceChildren(...[before, found && mark, after].filter(Boolean));
  pre.scrollTop = found ? mark.offsetTop - pre.clientHeight / 3 : atEnd ? pre.scrollHeight : 0;
}

function drawStep() {
  const moment = momentAt(drawn.step);
  const raw = moment.raw ?? [];
  const button = byId("timeline").querySelector(`[data-step="${drawn.step}"]`);
  markCurrent(byId("timeline"), button);
  byId("position").textContent = `step ${drawn.steps.indexOf(drawn.step) + 1} of ${drawn.steps.length}`;
  const label = moment.state === "minor" ? muted("(comments or layout only)") : moment.state ? badge(moment.state) : "";
  const lines = `raw ${raw.length > 1 ? "lines" : "line"} ${raw.map((each) => each.line).join(" and ")}`;
  const toggle = link(state.raw ? `hide ${lines}` : lines, { raw: state.raw ? "" : "1" });
  byId("step-facts").replaceChildren(`${moment.type} `, label, muted(` ${moment.agent} ${moment.time} `), toggle);
  byId("step-title").textContent = moment.type === "claim" || moment.type === "prompt" ? "" : moment.title;
  byId("step-note").textContent = moment.note ?? "";
  // A run's summary is at the end of its output.
  drawPassage(byId("step-body"), moment.body ?? [], moment.type === "run");
  byId("raw").hidden = !state.raw;
  byId("raw").replaceChildren();
  for (const { file, line, role, text } of state.raw ? raw : []) {
    const [log, pre] = [element("a", "", fileName(file)), element("pre", "")];
    log.href = data.links[file];
    byId("raw").append(element("p", "muted", `${role ? `The ${role}, line` : "Line"} ${line} of `, log), pre);
    drawPassage(pre, text, role === "result");
  }
  scrollTimelineTo(button);
}

// Draws `wanted`, or the nearest state that this page can show, and puts that in the address.
function show(wanted, replace) {
  const verdict = choose(byId("verdict"), wanted.verdict || FIRST_VERDICT);
  const hidden = (wanted.hide ?? "").split(",");
  state = { ...wanted, verdict: verdict === FIRST_VERDICT ? "" : verdict, kind: choose(byId("kind"), wanted.kind) };
  byId("search").value = state.q ?? "";
  for (const box of all("#shown input")) box.checked = !hidden.includes(box.value);
  const filters = addressOf({ verdict, kind: state.kind, q: state.q });
  if (filters !== drawn.filters) drawList();

  const isKnown = !state.id || stories.some((story) => story.id === state.id);
  const story = isKnown ? (drawn.listed.find((each) => each.id === state.id) ?? drawn.listed[0]) : undefined;
  if (isKnown && story?.id !== state.id) state = { ...state, id: story?.id, step: state.id ? "" : state.step };
  const isNew = story !== drawn.story;
  const isNewTimeline = isNew || state.hide !== drawn.hide;
  Object.assign(drawn, { filters, story, hide: state.hide });
  byId("replay").hidden = !story;
  byId("nothing").hidden = Boolean(story);
  if (story) {
    if (isNewTimeline) drawTimeline(hidden);
    drawn.step = drawn.steps.includes(state.step - 1) ? state.step - 1 : drawn.steps.at(-1);
    state.step = drawn.step === drawn.steps.at(-1) ? "" : String(drawn.step + 1);
    markCurrent(byId("claims"), story.button);
    drawClaim();
    drawStep();
    if (isNew) scrollToClaim();
  } else {
    byId("claims").querySelector("[aria-current]")?.removeAttribute("aria-current");
    byId("nothing").textContent = whyNothing(isKnown);
  }
  writeAddress(state, replace);
}

function whyNothing(isKnown) {
  if (!stories.length) return "These logs hold no claim.";
  return isKnown ? "No claim matches these filters." : `No claim on this page has the id ${state.id}.`;
}

function scrollToClaim() {
  drawn.story.button.scrollIntoView({ block: "nearest" });
  document.querySelector("main").scrollTop = 0;
  // On a narrow screen the claim is below the list, and the whole page scrolls.
  if (document.activeElement !== byId("search")) {
    for (const id of ["quote", "facts"]) byId(id).scrollIntoView({ block: "nearest" });
  }
}

function go(change, replace) {
  show({ ...state, ...change }, replace);
  if (!change.raw) return;
  const evidence = all("#raw mark").at(-1) ?? byId("raw");
  for (const part of [byId("step"), byId("step-facts"), evidence]) part.scrollIntoView({ block: "nearest" });
}

const filter = (change, replace) => go({ id: drawn.story?.id, ...change }, replace);
const openStory = (story) => story && go({ id: story.id, step: "" });
const nextStory = (distance) => openStory(drawn.listed[drawn.listed.indexOf(drawn.story) + distance]);

function stepBy(distance) {
  const at = Math.max(0, Math.min(drawn.steps.indexOf(drawn.step) + distance, drawn.steps.length - 1));
  if (drawn.story) go({ step: String(drawn.steps[at] + 1) }, true);
}

bindKeys({
  ArrowLeft: () => stepBy(-1),
  ArrowRight: () => stepBy(1),
  Home: () => stepBy(-Infinity),
  End: () => stepBy(Infinity),
  j: () => nextStory(1),
  k: () => nextStory(-1),
  ArrowDown: () => nextStory(1),
  ArrowUp: () => nextStory(-1),
  r: () => go({ raw: state.raw ? "" : "1" }, true),
  "/": () => byId("search").focus(),
});

for (const kind of new Set(stories.map((story) => story.claim.kind))) byId("kind").append(new Option(kind));
for (const name of ["verdict", "kind"]) byId(name).onchange = () => filter({ [name]: byId(name).value });
onSearch(byId("search"), (q, replace) => filter({ q }, replace));
byId("shown").onchange = () => go({ hide: all("#shown input:not(:checked)").map((box) => box.value).join() });
byId("back").onclick = () => stepBy(-1);
byId("forward").onclick = () => stepBy(1);
addEventListener("resize", () => drawn.story && scrollTimelineTo(byId("timeline").querySelector("[aria-current]")));

followAddress((wanted) => {
  // An id that was typed or linked wins over filters that would hide its claim.
  const story = stories.find((each) => each.id === wanted.id);
  show(story && !matches(story, wanted) ? { ...wanted, verdict: "all", kind: "", q: "" } : wanted, true);
});
