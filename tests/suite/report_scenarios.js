// Each scenario uses the report page as a reader would, and yields what it observes.

const select = (selector) => document.querySelector(selector);
const countMatches = (selector) => document.querySelectorAll(selector).length;
const countFindings = () => countMatches("#list .finding");
const findByText = (selector, text) => [...document.querySelectorAll(selector)].find((node) => node.textContent.includes(text));
const typeSearch = (value) => Object.assign(select("#search"), { value }).dispatchEvent(new Event("input"));

function waitForNavigation(trigger) {
  const navigation = new Promise((resolve) => addEventListener("popstate", resolve, { once: true }));
  trigger();
  return navigation;
}

async function runScenario(scenario) {
  // A navigation before the end of the load event replaces the history entry.
  await new Promise((resolve) => addEventListener("load", () => setTimeout(resolve)));
  document.title = await Array.fromAsync(scenario()).then((values) => values.join(" "), String);
}

function* filterAndOpen() {
  yield* [countMatches(".tile"), countFindings()];
  select(".blocker .link").click();
  yield countFindings();
  findByText("#chips button", "Clear filters").click();
  yield countFindings();
  for (const search of ["WAIT cluster", "RPP unsupported-api", "filter.cpp", "filter.cpp:2"]) {
    typeSearch(search);
    yield countFindings();
  }
  select(".tile").click();
  // The second click of a double click is ignored.
  select(".tile").dispatchEvent(new MouseEvent("click", { detail: 2 }));
  yield countMatches(".tile") + countMatches("dialog[open]");
  findByText(".tile", "filter").click();
  yield* [select("dialog[open] .line.ready mark").textContent, countMatches("img")];
  yield select("dialog[open] .diff").textContent.includes("<\/script><img src=x");
}

async function* useHistory() {
  select(".tile").click();
  findByText(".tile", "wait").click();
  yield select("#viewer").open;
  await waitForNavigation(() => history.back());
  yield* [select("#viewer").open, select("#chips button").textContent.split(" ")[0]];
  await waitForNavigation(() => history.back());
  yield* [select("#crumbs").textContent, countMatches(".tile")];
  for (const search of ["wa", "wait"]) typeSearch(search);
  yield select("#search").value;
  await waitForNavigation(() => history.back());
  yield* [countFindings(), select("#search").value === ""];
  await waitForNavigation(() => history.forward());
  yield* [select("#search").value, countMatches("#chips button")];
  await waitForNavigation(() => (location.hash = encodeURIComponent("image/wait.cu")));
  yield select("#viewer").open && select("#viewer-path").textContent === "image/wait.cu";
  await waitForNavigation(() => (location.hash = "absent.cu"));
  yield !select("#viewer").open && !select("#unknown-path").hidden && select("#unknown-path").textContent.includes("absent.cu");
}

function* toggleTheme() {
  yield document.documentElement.dataset.theme ?? "none";
  select("#theme").click();
  yield document.documentElement.dataset.theme;
}

function* useLargeTree() {
  yield [...document.querySelectorAll(".tile")].every((tile) => tile.offsetWidth > 30 && tile.textContent);
  const others = findByText(".tile", "others");
  others.focus();
  others.click();
  yield* [!findByText(".tile", "long.cu"), select("#map").contains(document.activeElement)];
  const more = select("#list .more");
  more.focus();
  more.click();
  yield document.activeElement === document.querySelectorAll("#list .finding")[25];
  typeSearch("long.cu:1 H107");
  yield Boolean(findByText("#list .finding p code", "a`b"));
  select("#skip").click();
  yield document.activeElement.id;
  typeSearch("long.cu:150");
  select("#list .link").click();
  const { top, bottom } = select("#viewer .target").getBoundingClientRect();
  yield* [select("#viewer .target").textContent.includes("line 150"), top > 0 && bottom < innerHeight];
  select("#tab-files").click();
  select("main").style.cssText = "display: block; width: 366px";
  yield select("#list .link").offsetWidth > 200;
}
