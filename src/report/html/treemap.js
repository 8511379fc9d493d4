// The map: one tile for each entry of a directory, with an area in proportion to its work.

// In square pixels: a smaller tile has no room for its label.
const MIN_TILE_AREA = 3600;
const OTHERS_TILE_HEIGHT = 26;

// Lays rows along the shorter side, and ends a row when one more tile would make its tiles less square.
function squarify(weights, width, height) {
  const scale = (width * height) / weights.reduce((sum, weight) => sum + weight, 0);
  const areas = weights.map((weight) => weight * scale);
  const boxes = [];
  let [x, y, start] = [0, 0, 0];
  while (start < areas.length) {
    const isColumn = width - x >= height - y;
    const side = isColumn ? height - y : width - x;
    const skew = (last, sum) => Math.max((side * side * areas[start]) / (sum * sum), (sum * sum) / (side * side * last));
    let [end, sum] = [start + 1, areas[start]];
    while (end < areas.length && skew(areas[end], sum + areas[end]) <= skew(areas[end - 1], sum)) sum += areas[end++];

    const thickness = sum / side;
    let along = 0;
    for (const length of areas.slice(start, end).map((area) => area / thickness)) {
      boxes.push(isColumn ? [x, y + along, thickness, length] : [x + along, y, length, thickness]);
      along += length;
    }
    if (isColumn) x += thickness;
    else y += thickness;
    start = end;
  }
  return boxes;
}

function tile(node, [left, top, width, height], onPick) {
  const { counts } = node;
  const remaining = severityCounts(counts).map(([, text]) => text).join(", ");
  const name = node.children ? `${node.name}/` : node.name;
  // The second click of a double click would open a tile of the next directory.
  const drawn = button(`tile ${toneOf(counts)}`, (event) => event.detail < 2 && onPick(node));
  drawn.append(element("b", "", name));
  if (width > 64 && height > 40) drawn.append(element("span", "", remaining || counted(counts.translated, "place")));
  drawn.title = [name, `${counted(counts.translated, "place")} translated`, remaining].join("\n").trim();
  Object.assign(drawn.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
  // The colour deepens with the share of the places that are left to a person.
  const share = (counts.error + counts.warning) / Math.max(counts.places, 1);
  drawn.style.setProperty("--strength", `${20 + 32 * Math.sqrt(share)}%`);
  return drawn;
}

// Draws the entries from `offset` on, by size. Those that are too small for a label share one tile of fixed height.
function drawMap(container, directory, measure, offset, onPick) {
  const { clientWidth: width, clientHeight: height } = container;
  const getWeight = (node) => node.counts[measure];
  const nodes = [...directory.children.values()].filter(getWeight)
    .sort((one, other) => getWeight(other) - getWeight(one)).slice(offset);
  let totalWeight = 0;
  const smallIndex = nodes.findIndex((node, index) =>
    (width * height * getWeight(node)) / (totalWeight += getWeight(node)) < MIN_TILE_AREA && index > 0);
  const smallNodes = smallIndex < 0 ? [] : nodes.splice(smallIndex);

  const mapHeight = height - (smallNodes.length ? OTHERS_TILE_HEIGHT : 0);
  const boxes = squarify(nodes.map(getWeight), width, mapHeight);
  container.replaceChildren(...nodes.map((node, index) => tile(node, boxes[index], onPick)));
  if (smallNodes.length) {
    const others = { name: counted(smallNodes.length, "other"), offset: offset + nodes.length, counts: newCounts() };
    for (const { counts } of smallNodes) for (const key in counts) others.counts[key] += counts[key];
    container.append(tile(others, [0, mapHeight, width, OTHERS_TILE_HEIGHT], onPick));
  }
  if (!nodes.length) container.append(element("p", "empty", "Nothing is left to do here."));
}
