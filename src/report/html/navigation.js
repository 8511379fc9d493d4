// The page's state is the fragment of its address, so that Back, reload and links restore the whole view.

const DEFAULT_STATE = { directory: "", offset: "", area: "", tab: "", search: "", severity: "", code: "", blocker: "", file: "", line: "" };
const CLEARED_FILTERS = { directory: "", offset: "", search: "", severity: "", code: "", blocker: "" };

// A fragment without a key is the path of a file.
function readState() {
  const fragment = location.hash.slice(1);
  const entries = new URLSearchParams(fragment.includes("=") ? fragment : `file=${fragment}`);
  return { ...DEFAULT_STATE, ...Object.fromEntries(entries) };
}

let state = readState();

function navigate(values) {
  const changedKeys = Object.keys(values).filter((key) => `${values[key]}` !== state[key]).join();
  if (!changedKeys) return;
  const entries = Object.entries({ ...state, ...values }).filter(([, value]) => value !== "");
  // The keystrokes of one search share one history entry.
  const isSameSearch = changedKeys === "search" && history.state === "search";
  history[isSameSearch ? "replaceState" : "pushState"](changedKeys, "", `#${new URLSearchParams(entries)}`);
  drawState();
}

// A sandboxed frame, as some CI servers use for artifacts, has no storage.
function useStorage(operation) {
  try {
    return operation(localStorage);
  } catch {
    return null;
  }
}

function restoreTheme() {
  const theme = useStorage((storage) => storage.getItem("hipify-theme"));
  if (theme) document.documentElement.dataset.theme = theme;
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  useStorage((storage) => storage.setItem("hipify-theme", dataset.theme));
}
