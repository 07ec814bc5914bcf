// Node loads this before any program. It makes jest and vitest write a report of each test,
// however they were started: by npm, a package script, make or a shell script.
const script = process.argv[1] || "";
const report = `${process.env.TIEOUT_REPORTS}/${process.pid}.json`;
const program = require("path").basename(script).replace(/\.[cm]?js$/, "");
const words = process.argv.slice(2);
const hasReportFile = words.some((word) => /^--outputFile(=|$)/.test(word));

if (program === "jest" && !hasReportFile) {
  process.argv.splice(2, 0, "--json", `--outputFile=${report}`);
} else if (program === "vitest" && !hasReportFile) {
  process.argv.push("--reporter=default", "--reporter=json", `--outputFile.json=${report}`);
}
