"use strict";
// Text from a log only ever reaches the page as text nodes.

const { replays, links } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const UNSETTLED = ["unknown", "unreadable", "running", "empty"];
const tone = (state) => (["backed", "pass"].includes(state) ? "pass" : UNSETTLED.includes(state) ? "unknown" : "fail");
const RANK = { fail: 0, unknown: 1, pass: 2 };
const MARKS = { prompt: "prompt", edit: "✎", note: "report", gap: "gap", claim: "claim" };

const stories = replays
  .flatMap((replay) => replay.stories.map((story) => ({ ...story, replay })))
  .sort((a, b) => RANK[tone(a.claim.verdict)] - RANK[tone(b.claim.verdict)]);
const state = { listed: [], story: null, steps: [], step: 0 };

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const badge = (text) => element("span", `badge ${tone(text)}`, text);
const muted = (text) => element("span", "muted", text);
const fileName = (path) => path.split(/[/\\]/).pop();
const withCode = (text) => text.split("`").map((part, i) => (i % 2 ? element("code", "", part) : part));
const sameLine = (a, b) => a.file === b.file && a.line === b.line;

function link(text, action) {
  const made = element("a", "", text);
  made.href = "#";
  made.onclick = (event) => {
    event.preventDefault();
    action();
  };
  return made;
}

function markCurrent(parent, current) {
  parent.querySelector("[aria-current]")?.removeAttribute("aria-current");
  current.setAttribute("aria-current", "true");
  current.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function matches({ claim }) {
  const [verdict, kind] = [byId("verdict").value, byId("kind").value];
  const text = [claim.quote, claim.why, claim.file, claim.agent, claim.id].join(" ").toLowerCase();
  const wanted = verdict === "problems" ? claim.verdict !== "backed" : ["all", claim.verdict].includes(verdict);
  return wanted && ["", claim.kind].includes(kind) && text.includes(byId("search").value.toLowerCase());
}

function listItem(story) {
  const { claim } = story;
  const facts = element("div", "", badge(claim.verdict), ` ${claim.kind} `, muted(`${fileName(claim.file)}:${claim.line}`));
  story.button = element("button", "", facts, element("div", "", claim.quote));
  story.button.onclick = () => openStory(story);
  return element("li", "", story.button);
}

function drawList() {
  state.listed = stories.filter(matches);
  byId("heading").textContent = `${byId("verdict").selectedOptions[0].text} (${state.listed.length})`;
  byId("claims").replaceChildren();
  for (const story of state.listed) byId("claims").append(listItem(story));
  const empty = !state.listed.length;
  byId("replay").hidden = empty;
  byId("nothing").hidden = !empty;
  byId("nothing").textContent = stories.length
    ? "Nothing to show. Choose “All claims” to see the rest."
    : "These logs hold no claim.";
  if (empty) state.story = null;
  else openStory(state.listed.includes(state.story) ? state.story : state.listed[0]);
}

function openStory(story) {
  const { claim } = (state.story = story);
  markCurrent(byId("claims"), story.button);
  history.replaceState(null, "", `#${claim.id}`);
  const where = `in a ${claim.where === "pr" ? "pull request" : claim.where}, ${claim.file}:${claim.line}`;
  byId("facts").replaceChildren(badge(claim.verdict), ` ${claim.kind} claim `, muted(where));
  byId("quote").replaceChildren(...withCode(claim.quote));
  byId("why").replaceChildren(element("b", "", "Why: "), ...withCode(claim.why));
  byId("advice").replaceChildren(...(claim.advice ? [element("b", "", "Next: "), ...withCode(claim.advice)] : []));
  byId("evidence").replaceChildren(...claim.evidence.map(evidenceItem));
  drawTimeline();
}

function evidenceItem(item) {
  const elsewhere = item.file !== state.story.claim.file;
  const jump = link(elsewhere ? `${fileName(item.file)}:${item.line}` : `line ${item.line}`, () => {
    goTo(state.steps.findIndex((moment) => sameLine(moment, item)));
    showRaw(item.line);
  });
  return element("li", "", jump, " ", ...withCode(item.text), muted(` (${item.known})`));
}

const isCited = (moment) => state.story.claim.evidence.some((item) => sameLine(item, moment));

function marker(moment, index) {
  const { type } = moment;
  const sign = { pass: "✓", fail: "✗" }[moment.state] ?? "?";
  const text = type === "run" ? `${sign} ${moment.note.split(/[,:]/)[0]}` : MARKS[type];
  const colour = type === "run" || type === "claim" ? tone(stateOf(moment, index)) : (moment.state ?? "");
  const button = element("button", `${type} ${colour} ${isCited(moment) ? "cited" : ""}`, text);
  button.title = moment.title;
  button.setAttribute("aria-label", `${type} ${moment.state ?? ""}: ${moment.title}`);
  button.dataset.step = index;
  button.onclick = () => goTo(index);
  return button;
}

// One message can hold several claims; the last step takes the verdict of the open one.
const stateOf = (moment, index) => (index === state.steps.length - 1 ? state.story.claim.verdict : moment.state);

function drawTimeline() {
  const { steps, replay } = state.story;
  const hidden = [...document.querySelectorAll("#shown input:not(:checked)")].map((box) => box.value);
  state.steps = steps
    .map((step) => replay.moments[step])
    .filter((moment, index) => index === steps.length - 1 || isCited(moment) || !hidden.includes(moment.type));
  const row = (agent) => {
    const cells = state.steps.map((moment, i) => element("td", "", moment.agent === agent ? marker(moment, i) : ""));
    return element("tr", "", element("th", "", agent), ...cells);
  };
  byId("timeline").replaceChildren(...[...new Set(state.steps.map((moment) => moment.agent))].map(row));
  goTo(state.steps.length - 1);
}

function goTo(step) {
  state.step = Math.max(0, Math.min(step, state.steps.length - 1));
  const moment = state.steps[state.step];
  markCurrent(byId("timeline"), byId("timeline").querySelector(`[data-step="${state.step}"]`));
  byId("position").textContent = `step ${state.step + 1} of ${state.steps.length}`;
  const shown = stateOf(moment, state.step);
  const label = shown === "minor" ? muted("(comments or layout only)") : shown ? badge(shown) : "";
  const lines = [link(`raw line ${moment.line}`, () => showRaw(moment.line))];
  if (moment.result_line) lines.push(", ", link(`result at ${moment.result_line}`, () => showRaw(moment.result_line)));
  byId("step-facts").replaceChildren(`${moment.type} `, label, muted(` ${moment.agent} ${moment.time} `), ...lines);
  byId("step-title").textContent = moment.type === "claim" || moment.type === "prompt" ? "" : moment.title;
  byId("step-note").textContent = moment.note ?? "";
  byId("step-body").textContent = moment.body ?? "";
  // A run's summary is at the end of its output.
  byId("step-body").scrollTop = moment.type === "run" ? byId("step-body").scrollHeight : 0;
  if (!byId("raw").hidden) showRaw(moment.line);
}

function showRaw(line) {
  const { file } = state.steps[state.step];
  byId("raw").hidden = false;
  byId("raw-line").textContent = line;
  byId("raw-file").textContent = file;
  byId("raw-file").href = links[file];
  byId("raw-text").textContent = state.story.replay.raw[file][line] ?? "";
  byId("raw").scrollIntoView({ block: "nearest" });
}

function nextStory(distance) {
  const story = state.listed[state.listed.indexOf(state.story) + distance];
  if (story) openStory(story);
}

const KEYS = {
  ArrowLeft: () => goTo(state.step - 1),
  ArrowRight: () => goTo(state.step + 1),
  Home: () => goTo(0),
  End: () => goTo(Infinity),
  j: () => nextStory(1),
  k: () => nextStory(-1),
  ArrowDown: () => nextStory(1),
  ArrowUp: () => nextStory(-1),
  r: () => (byId("raw").hidden ? showRaw(state.steps[state.step].line) : (byId("raw").hidden = true)),
  "/": () => byId("search").focus(),
};

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input[type=search], select");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  if (state.story || event.key === "/") KEYS[event.key]();
});

for (const kind of new Set(stories.map((story) => story.claim.kind))) byId("kind").append(new Option(kind));
byId("filters").oninput = drawList;
byId("shown").onchange = drawTimeline;
byId("back").onclick = KEYS.ArrowLeft;
byId("forward").onclick = KEYS.ArrowRight;

state.story = stories.find((story) => `#${story.claim.id}` === location.hash) ?? null;
if ((state.story ?? stories[0])?.claim.verdict === "backed") byId("verdict").value = "all";
drawList();
