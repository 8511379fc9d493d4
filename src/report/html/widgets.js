// Building blocks. Text from the tree only ever becomes text nodes.

const byId = (id) => document.getElementById(id);
const number = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function button(className, onClick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick: onClick });
}

// Messages put names between backticks. A backtick inside a word is part of the name.
const prose = (text) =>
  text.split(/(?<!\w)`(.+?)`(?!\w)/).map((part, index) => (index % 2 ? element("code", "", part) : part));

// Each segment is a tone and an amount.
function bar(segments) {
  const parts = segments.filter(([, amount]) => amount > 0).map(([tone, amount]) => {
    const part = element("span", tone);
    part.style.flexGrow = amount;
    return part;
  });
  return element("div", "bar", parts);
}

const severityCounts = (counts) =>
  SEVERITIES.filter((severity) => counts[severity]).map((severity) => [severity, counted(counts[severity], severity)]);

// Draws `step` items at a time, and at first enough of them to include `visibleIndex`.
function paged(items, step, draw, emptyText, visibleIndex = 0) {
  if (!items.length) return element("p", "empty", emptyText);
  let shownCount = 0;
  const drawUpTo = (endIndex) => {
    const nodes = items.slice(shownCount, endIndex).map((item, index) => draw(item, shownCount + index));
    shownCount = endIndex;
    more.before(...nodes);
    more.textContent = `Show more (${number(items.length - shownCount)} left)`;
    if (shownCount >= items.length) more.remove();
    return nodes[0];
  };
  const more = button("more", () => focusElement(drawUpTo(shownCount + step)));
  const list = element("div", "", more);
  drawUpTo(visibleIndex + step);
  return list;
}

function focusElement(node) {
  node.tabIndex = -1;
  node.focus();
}
