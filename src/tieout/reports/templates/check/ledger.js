// The ledger: a fold for each old function, with a row for each statement. See html.py for the data.

let rowCount = 0;
const groups = data.groups.map((rows, index) => {
  const group = { id: `function-${index + 1}` };
  group.rows = rows.map(([status, kind, checks, reason, finding, isVerbatim, match, before, after]) => ({
    id: `check-${++rowCount}`,
    group,
    status,
    kind: textOf(kind),
    checks,
    reason: textOf(reason),
    finding,
    isVerbatim,
    match,
    before: readSide(before),
    after: readSide(after),
  }));
  return group;
});

const checksIn = (rows) => rows.reduce((sum, row) => sum + row.checks, 0);

function drawRow(row) {
  const fate = element("div", "fate", element("span", `badge ${row.status}`, row.status), " ");
  fate.append(muted(row.kind, row.checks > 1 ? ` ×${row.checks}` : ""));
  if (cardsById.has(row.finding)) {
    const link = element("a", "", row.finding);
    link.href = `#finding-${row.finding}`;
    fate.append(" ", link);
  }
  const body = element("div", "", drawPair(row));
  if (row.reason) body.append(element("p", "reason", ...withCode(row.reason)));
  const node = element("div", "row step", fate, body);
  Object.assign(node, { id: row.id, tabIndex: -1 });
  Object.assign(node.dataset, { status: row.status, checks: row.checks });
  return node;
}

function drawFold(className, id, title, contents) {
  const summary = element("summary", "step", ...title);
  const fold = element("details", className, summary);
  summary.id = id;
  return fillOnOpen(fold, () => contents().forEach((node) => fold.append(node)));
}

// `shown` are the group's rows that match the filters.
function drawGroup({ id, shown }) {
  const totals = all("[data-filter]")
    .map(({ dataset: { filter } }) => [filter, checksIn(shown.filter((row) => row.status === filter))])
    .filter(([, number]) => number)
    .map(([status, number]) => element("span", `badge ${status}`, `${number} ${status}`));
  const { name, path } = shown[0].before;
  const title = [element("span", "totals", ...totals), element("code", "name", name), " ", element("code", "muted", path)];
  return drawFold("group", id, title, () => {
    const [same, others] = [true, false].map((wanted) => shown.filter((row) => row.isVerbatim === wanted));
    if (!same.length || !others.length) return shown.map(drawRow);
    const rest = drawFold("fold", `${id}-rest`, [muted(`${checksIn(same)} word for word`)], () => same.map(drawRow));
    rest.unfold(isUnfolded());
    return [...others.map(drawRow), rest];
  });
}
