// Findings and diffs, as they appear in the list and in a file's own view.

const DIFF_LINES_AT_A_TIME = 1500;

const nextStep = ({ next }) => prose(`Next: ${next}`);

function drawFinding(finding, place) {
  const [before, marked, after] = finding.excerpt;
  const kind = element("small", "", `${finding.code} ${overview.codes[finding.code]}`);
  return element(
    "div",
    `finding ${finding.severity}`,
    element("div", "where", element("span", "badge", finding.severity), place, kind),
    element("p", "", prose(finding.message)),
    element("pre", "", before.trimStart(), element("mark", "", marked), after),
    element("p", "faint", nextStep(finding)),
  );
}

// The lines of unified hunks, numbered. Where as many lines come as go, each knows its counterpart.
function parseDiff(text) {
  const lines = [];
  let [oldNumber, newNumber] = [0, 0];
  for (const raw of text.split("\n")) {
    const [sign, body] = [raw[0], raw.slice(1).replace(/\r$/, "")];
    if (sign === "@") {
      [oldNumber, newNumber] = raw.match(/[-+]\d+/g).map(Math.abs);
      if (lines.length) lines.push({ sign });
    } else if (sign === "!") {
      lines.push({ sign });
    } else if (sign && sign !== "\\") {
      lines.push({ sign, body, old: sign === "+" ? "" : `${oldNumber++}`, new: sign === "-" ? "" : `${newNumber++}` });
    }
  }
  for (const run of lines.map((line) => line.sign).join("").matchAll(/(-+)(\+*)/g)) {
    const [gone, come] = [run[1].length, run[2].length];
    for (let at = run.index; gone === come && at < run.index + gone; at++) {
      [lines[at].other, lines[at + gone].other] = [lines[at + gone].body, lines[at].body];
    }
  }
  return lines;
}

// Marks the words that the counterpart lacks.
function markChanges({ body, other }) {
  if (other === undefined || body.length > 2000) return body;
  const kept = new Set(other.split(/(\w+)/));
  return body.split(/(\w+)/).map((word) => (kept.has(word) || !/\w/.test(word) ? word : element("mark", "", word)));
}

function drawDiffLine(line) {
  if (line.sign === "@") return element("div", "gap");
  if (line.sign === "!") return element("p", "empty", prose("The rest is left out; `hipify-rs --diff` prints it."));
  const cells = [line.old, line.new, line.sign, markChanges(line)].map((cell) => element("span", "", cell));
  return element("div", { "-": "line error", "+": "line ready", " ": "line" }[line.sign], cells);
}

// Scrolls to the first finding at `targetLine`, if there is one.
function drawFileView(file, targetLine) {
  const targetIndex = file.findings.findIndex(({ line }) => line === targetLine);
  const draw = (finding, index) => {
    const node = drawFinding(finding, element("span", "", `line ${finding.line}`));
    node.classList.toggle("target", index === targetIndex);
    return node;
  };
  const findingCount = file.error + file.warning + file.note;
  const omission = findingCount > file.findings.length ? `; the first ${number(file.findings.length)} are shown` : "";
  const findings = [
    element("h3", "", counted(findingCount, "finding"), omission),
    paged(file.findings, 10, draw, "", Math.max(targetIndex, 0)),
  ];
  const diff = paged(parseDiff(diffOf(file)), DIFF_LINES_AT_A_TIME, drawDiffLine, "This file does not change.");
  byId("viewer-path").textContent = file.path;
  byId("viewer-body").replaceChildren(
    ...(findingCount ? findings : []),
    element("h3", "", `Diff: ${counted(file.translated, "place")} translated`),
    element("div", "diff", diff),
  );
  const viewer = byId("viewer");
  viewer.showModal();
  viewer.scrollTop = 0;
  const target = viewer.querySelector(".target");
  if (target) {
    focusElement(target);
    target.scrollIntoView({ block: "center" });
  }
}
