// The report's data, and the tree of directories over it.

const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
const overview = embedded("overview-data");
const files = embedded("files-data");
const SEVERITIES = ["error", "warning", "note"];

// The diffs are most of the page, so they are parsed when the first one is opened.
let diffs;
const diffOf = (file) => (diffs ??= embedded("diffs-data"))[file.index];

const newCounts = () => ({ translated: 0, error: 0, warning: 0, note: 0, effort: 0, places: 0 });
const newDirectory = (name, parent) => ({ name, parent, children: new Map(), files: [], counts: newCounts() });
const toneOf = ({ error, warning }) => (error ? "error" : warning ? "warning" : "ready");

function buildTree() {
  const root = newDirectory(overview.title, null);
  files.forEach((file, index) => {
    const { translated, error, warning, note } = file;
    const counts = { ...newCounts(), translated, error, warning, note };
    for (const finding of file.findings) finding.file = file;
    counts.effort = overview.errorWeight * counts.error + counts.warning;
    counts.places = translated + error + warning + note;
    const parts = file.path.split("/").filter((part) => part && part !== ".");
    Object.assign(file, { index, counts, name: parts.pop() });

    let directory = root;
    for (const part of parts) {
      if (!directory.children.has(part)) directory.children.set(part, newDirectory(part, directory));
      directory = directory.children.get(part);
    }
    directory.children.set(index, file);
    for (; directory; directory = directory.parent) {
      directory.files.push(file);
      for (const key in counts) directory.counts[key] += counts[key];
    }
  });
  return root;
}

const tree = buildTree();

// Skips each directory whose only child is a directory.
function descend(directory) {
  const [only] = directory.children.values();
  return directory.children.size === 1 && only.children ? descend(only) : directory;
}

const trail = (directory) => (directory ? [...trail(directory.parent), directory] : []);
