// Draws old code beside new. See sides.py for the data.

const textOf = (number) => data.texts[number];
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function readSide(side) {
  if (!side) return null;
  const [path, name, line, endLine, first, lines, checks] = side;
  return { path: textOf(path), name: textOf(name), line, endLine, first, lines, checks };
}

const sideText = (side) => (side ? [side.path, side.name, ...side.lines.map(textOf)].join("\n") : "");

const KEYWORDS =
  "and|as|assert|async|await|break|case|catch|class|const|continue|def|default|defer|elif|else|except|false|False" +
  "|finally|fn|for|func|function|if|in|instanceof|is|let|match|new|nil|None|not|null|or|raise|return|switch" +
  "|throw|true|True|try|typeof|undefined|var|while|with|yield";
// One lexer for all languages: these are fragments, and a wrong colour does no harm.
const TOKEN = new RegExp(
  [
    /(?<comment>(?<!\S)(?:#(?![\w[!])|\/\/).*)/.source,
    /(?<string>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|\d[\w.]*)/.source,
    `(?<keyword>(?:${KEYWORDS})\\b)`,
    /\w+|\s+|[=!<>&|?]+|./.source,
  ].join("|"),
  "gu",
);

// Lines of tokens, without the indent that they share.
function lex(side) {
  const lines = side.lines.map(textOf);
  const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return lines.map((whole, offset) => {
    const [line, number] = [whole.slice(indent), side.first + offset];
    const inSpan = side.line <= number && number <= side.endLine;
    const checks = (inSpan ? side.checks : []).map(textOf).map((check) => [line.indexOf(check), check.length]);
    const tokens = [...line.matchAll(TOKEN)].map(({ 0: text, index, groups }) => {
      const isCheck = checks.some(([at, length]) => at >= 0 && at <= index && index < at + length);
      return { text, classes: [...Object.keys(groups).filter((name) => groups[name]), ...(isCheck ? ["check"] : [])] };
    });
    return { number, inSpan, tokens };
  });
}

// Marks the words of either span that are not in their longest common subsequence.
function markDifferences(...sides) {
  const words = (lines) => lines.flatMap((line) => (line.inSpan ? line.tokens : [])).filter(({ text }) => text.trim());
  // The work is quadratic, and minified code has thousands of words on a line.
  const [a, b] = sides.map((lines) => words(lines).slice(0, 1000));
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] = a[i].text === b[j].text ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i]?.text === b[j]?.text) [i, j] = [i + 1, j + 1];
    else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) a[i++].classes.push("differs");
    else b[j++].classes.push("differs");
  }
}

function drawLine({ number, inSpan, tokens }) {
  const line = element("div", inSpan ? "at" : "");
  line.dataset.n = number;
  for (const { text, classes } of tokens) {
    const name = classes.join(" ");
    if (line.lastChild?.className === name) line.lastChild.append(text);
    else line.append(name ? element("span", name, text) : text);
  }
  return line;
}

function drawSide(className, label, side, lines) {
  const name = side.name ? [element("code", "name", side.name), " "] : [];
  const where = element("div", "where", label, " ", ...name, element("code", "", `${side.path}:${side.line}`));
  return element("div", `side ${className}`, where, element("div", "code", ...lines.map(drawLine)));
}

const LABELS = { exact: "= same", likeness: "≈ likeness", missing: "Missing near", plain: "After" };

function drawPair({ match, before, after }) {
  const [old, changed] = [before, after].map((side) => side && lex(side));
  if (old && changed && match !== "missing") markDifferences(old, changed);
  const pair = element("div", `pair ${match}`);
  if (before) pair.append(drawSide("old", "Before", before, old));
  if (after) pair.append(drawSide("new", element("span", `match ${match}`, LABELS[match]), after, changed));
  else if (match === "missing") pair.append(element("div", "side none", "No counterpart"));
  return pair;
}

// A fold that calls `fill` once, before it is first seen open. `toggle` comes too late to scroll to the result.
function fillOnOpen(fold, fill) {
  let isFilled = false;
  fold.unfold = (open) => {
    if (open && !isFilled) fill();
    isFilled ||= open;
    fold.open = open;
  };
  fold.addEventListener("toggle", () => fold.unfold(fold.open));
  return fold;
}
