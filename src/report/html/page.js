// The parts that show the state: the map, the lists and the file view.

const ROWS_AT_A_TIME = 25;
const CONTROL_IDS = ["search", "severity", "code"];
const home = descend(tree);

const getDirectoryPath = (directory) =>
  directory === home ? "" : trail(directory).slice(1).map(({ name }) => name).join("/");
const findDirectory = (path) =>
  path ? path.split("/").reduce((directory, name) => directory?.children.get(name), tree) : home;
const getCurrentDirectory = () => findDirectory(state.directory) ?? home;
const openDirectory = (directory, offset = "") => navigate({ directory: getDirectoryPath(directory), offset });
const openFile = (file, line = "") => navigate({ file: file.path, line });

function openTile(node) {
  if (node.children) openDirectory(descend(node));
  else if (node.path) openFile(node);
  else navigate({ offset: node.offset });
}

function drawScope() {
  const current = getCurrentDirectory();
  const crumbs = trail(current).slice(trail(home).length - 1).map((directory) => {
    const name = directory === home ? "all" : directory.name;
    const isLast = directory === current && !state.offset;
    return isLast ? name : [button("link", () => openDirectory(directory), name), " / "];
  });
  byId("crumbs").replaceChildren(...crumbs.flat(), state.offset && "others");
  byId("area").value = state.area === "places" || (!state.area && !tree.counts.effort) ? "places" : "effort";
  drawMap(byId("map"), current, byId("area").value, Number(state.offset) || 0, openTile);
}

function findMatches() {
  const { severity, code, blocker } = state;
  const words = state.search.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (text) => words.every((word) => text.toLowerCase().includes(word));
  const getText = ({ file, line, code, message, next }) => `${file.path}:${line} ${code} ${overview.codes[code]} ${message} ${next}`;
  const directoryFiles = getCurrentDirectory().files;
  const findings = directoryFiles.flatMap((file) => file.findings).filter((finding) =>
    (!severity || finding.severity === severity) &&
    (!code || finding.code === code) &&
    (!blocker || `${finding.blocker}` === blocker) &&
    (!words.length || hasWords(getText(finding))));
  const filesWithFindings = new Set(findings.map((finding) => finding.file));
  const filtersFindings = severity || code || blocker;
  const matchedFiles = directoryFiles.filter((file) => filesWithFindings.has(file) || (!filtersFindings && hasWords(file.path)));
  return {
    findings: findings.sort((one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity)),
    files: matchedFiles.sort((one, other) => other.counts.effort - one.counts.effort),
  };
}

const drawListedFinding = (finding) =>
  drawFinding(finding, button("link", () => openFile(finding.file, finding.line), `${finding.file.path}:${finding.line}`));

const drawListedFile = (file) =>
  element("div", "row file", button("link", () => openFile(file), file.path),
    severityCounts(file.counts).map(([severity, text]) => element("span", `badge ${severity}`, text)),
    element("small", "count", `${number(file.translated)} translated`));

function drawLists() {
  const matches = findMatches();
  const showsFiles = state.tab === "files" || (!state.tab && !Object.keys(overview.codes).length);
  const currentTab = showsFiles ? "files" : "findings";
  for (const [tab, label] of [["findings", "Findings"], ["files", "Files and diffs"]]) {
    byId(`tab-${tab}`).textContent = `${label} (${number(matches[tab].length)})`;
    byId(`tab-${tab}`).ariaPressed = tab === currentTab;
  }
  for (const id of CONTROL_IDS) if (byId(id).value !== state[id]) byId(id).value = state[id];
  const drawChip = (label, values) => button("", () => (navigate(values), byId("search").focus()), label);
  const blocker = state.blocker && overview.blockers[state.blocker];
  byId("chips").replaceChildren(...[
    state.directory && drawChip(`${getCurrentDirectory().name}/ ×`, { directory: "", offset: "" }),
    blocker && drawChip(`${blocker.title.slice(0, 40)} ×`, { blocker: "" }),
    Object.keys(CLEARED_FILTERS).some((key) => state[key]) && drawChip("Clear filters", CLEARED_FILTERS),
  ].filter(Boolean));
  const draw = showsFiles ? drawListedFile : drawListedFinding;
  byId("list").replaceChildren(paged(matches[currentTab], ROWS_AT_A_TIME, draw, `No ${currentTab} match.`));
}

let drawnState = {};

// Only the parts whose state changed are drawn, so the others keep their focus and their expanded rows.
function drawState() {
  state = readState();
  const hasChanged = (...keys) => keys.some((key) => state[key] !== drawnState[key]);
  const hadFocusInMap = byId("map-card").contains(document.activeElement);
  // The lists come first: their scroll bar narrows the map.
  if (hasChanged("tab", ...Object.keys(CLEARED_FILTERS))) drawLists();
  if (hasChanged("directory", "offset", "area")) drawScope();
  if (hadFocusInMap && document.activeElement === document.body) byId("map").querySelector("button")?.focus();

  const file = files.find(({ path }) => path === state.file);
  const unknownPath = (!file && state.file) || (!findDirectory(state.directory) && state.directory);
  byId("unknown-path").hidden = !unknownPath;
  byId("unknown-path").textContent = `This report has no ${unknownPath}: it has no CUDA, or is not in the tree.`;
  if (!file) byId("viewer").close();
  else if (hasChanged("file", "line")) drawFileView(file, Number(state.line));
  drawnState = state;
}

function startPage() {
  restoreTheme();
  document.title = `${overview.title}: porting report`;
  byId("title").textContent = overview.title;
  byId("effort-rule").textContent = `Effort counts an error as ${overview.errorWeight} warnings. Click to open.`;
  byId("footer").textContent = `hipify-rs ${overview.version} read ${counted(overview.read, "file")}.`;
  for (const [code, name] of Object.entries(overview.codes)) byId("code").add(new Option(`${code} ${name}`, code));

  byId("theme").onclick = switchTheme;
  byId("skip").onclick = () => byId("search").focus();
  for (const id of [...CONTROL_IDS, "area"]) byId(id).oninput = () => navigate({ [id]: byId(id).value });
  for (const tab of ["findings", "files"]) byId(`tab-${tab}`).onclick = () => navigate({ tab });
  byId("viewer").onclose = () => {
    const isClosedByUser = !byId("viewer").open && files.some(({ path }) => path === state.file);
    if (isClosedByUser) navigate({ file: "", line: "" });
  };
  window.onresize = drawScope;
  window.onpopstate = drawState;

  drawFigures();
  drawUnreadNotice();
  drawBlockers();
  drawLibraries();
  drawState();
}

startPage();
