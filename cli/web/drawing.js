// Draws classes and edges as SVG, at the coordinates that dagre computes.

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{nameLines: string[], packageLine: string, width: number, height: number}} NodeLabel
 */

const NAME_FONT_SIZE = 13;
const PACKAGE_FONT_SIZE = 10;
const LINE_HEIGHT = 15;
const MAX_LABEL_WIDTH = 170;
const textContext = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/**
 * @param {Model} model
 * @param {{classes: number[], edges: ClassEdge[], direction: "LR" | "TB", focus?: number}} subgraph
 * @param {(edge: ClassEdge, element: Element) => void} onSelectEdge
 */
function drawSubgraph(model, { classes, edges, direction, focus }, onSelectEdge) {
  const layout = new dagre.graphlib.Graph();
  layout.setGraph({ rankdir: direction, nodesep: 14, edgesep: 18, ranksep: direction === "LR" ? 70 : 44 });
  for (const id of classes) layout.setNode(`${id}`, createNodeLabel(model.describeClass(id)));
  for (const edge of edges) layout.setEdge(`${edge.from}`, `${edge.to}`, {});
  dagre.layout(layout);

  const edgeElements = edges.map((edge) => {
    const element = drawEdge(model, edge, layout.edge(`${edge.from}`, `${edge.to}`).points);
    element.addEventListener("click", () => onSelectEdge(edge, element));
    element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onSelectEdge(edge, element);
    });
    return element;
  });
  const nodeElements = classes.map((id) => drawClass(model, id, layout.node(`${id}`), id === focus));
  enableArrowNavigation(edgeElements);
  enableArrowNavigation(nodeElements);
  // The graph's own size covers the nodes, but not the edges that pass outside them.
  const points = edges.flatMap((edge) => layout.edge(`${edge.from}`, `${edge.to}`).points);
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, top] = [Math.min(0, ...xs) - 8, Math.min(0, ...ys) - 8];
  const width = Math.max(layout.graph().width, ...xs) + 8 - left;
  const height = Math.max(layout.graph().height, ...ys) + 8 - top;
  // A wide drawing scales down to 70%, which is still legible, and scrolls beyond that.
  const style = `width: ${width}px; max-width: 100%; min-width: ${width * 0.7}px`;
  return createSvg("svg", { viewBox: `${left} ${top} ${width} ${height}`, style }, ...edgeElements, ...nodeElements);
}

/**
 * Wraps `simpleName` and drops leading segments of `packageName`, to fit `MAX_LABEL_WIDTH`.
 * @param {{simpleName: string, packageName: string}} description
 * @returns {NodeLabel}
 */
function createNodeLabel({ simpleName, packageName }) {
  /** @type {string[]} */
  const nameLines = [];
  for (const word of splitName(simpleName)) {
    const extendedLine = nameLines.at(-1)?.concat(word);
    if (extendedLine && measureText(extendedLine, NAME_FONT_SIZE) <= MAX_LABEL_WIDTH) {
      nameLines[nameLines.length - 1] = extendedLine;
    } else {
      nameLines.push(word);
    }
  }
  const suffixes = packageName
    .split(".")
    .map((_, index, segments) => (index > 0 ? "…" : "") + segments.slice(index).join("."));
  const packageLine =
    suffixes.find((suffix) => measureText(suffix, PACKAGE_FONT_SIZE) <= MAX_LABEL_WIDTH) ?? suffixes.at(-1) ?? "";
  const nameWidths = nameLines.map((line) => measureText(line, NAME_FONT_SIZE));
  const width = Math.max(...nameWidths, measureText(packageLine, PACKAGE_FONT_SIZE)) + 20;
  return { nameLines, packageLine, width, height: (nameLines.length + (packageLine ? 1 : 0)) * LINE_HEIGHT + 12 };
}

/**
 * @param {Model} model
 * @param {number} id
 * @param {Point & NodeLabel} node
 * @param {boolean} isFocus
 */
function drawClass(model, id, { x, y, width, height, nameLines, packageLine }, isFocus) {
  const { name, policy, href } = model.describeClass(id);
  const firstLineY = y - height / 2 + 6 + LINE_HEIGHT / 2;
  const nameY = firstLineY + (packageLine ? LINE_HEIGHT : 0);
  const nameSpans = nameLines.map((line, index) => createSvg("tspan", { x, y: nameY + index * LINE_HEIGHT }, line));
  return createSvg(
    "a",
    { class: `node ${policy} ${isFocus ? "focus" : ""}`, href },
    createSvg("title", {}, `${name}\nPolicy: ${policy}`),
    createSvg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 6 }),
    createSvg("text", { x, y: firstLineY, class: "package", "font-size": PACKAGE_FONT_SIZE }, packageLine),
    createSvg("text", { class: "name", "font-size": NAME_FONT_SIZE }, ...nameSpans),
  );
}

/**
 * @param {Model} model
 * @param {ClassEdge} edge
 * @param {Point[]} points
 */
function drawEdge(model, edge, points) {
  const [penultimate, end] = points.slice(-2);
  const curves = points.slice(1, -1).map(({ x, y }, index, { length }) => {
    const next = points[index + 2];
    return `Q${x} ${y} ${index === length - 1 ? `${next.x} ${next.y}` : `${(x + next.x) / 2} ${(y + next.y) / 2}`}`;
  });
  const d = `M${points[0].x} ${points[0].y}${curves.join("")}L${end.x} ${end.y}`;
  const angle = (Math.atan2(end.y - penultimate.y, end.x - penultimate.x) * 180) / Math.PI;
  const classNames = `edge ${model.isHazard(edge) ? "hazard" : ""} ${edge.errorPath ? "error-path" : ""}`;
  return createSvg(
    "g",
    { class: classNames, role: "button", "data-key": `${edge.from}-${edge.to}` },
    createSvg("title", {}, `${model.describeClass(edge.from).name} triggers ${model.describeClass(edge.to).name}`),
    createSvg("path", { class: "hit-area", d }),
    createSvg("path", { class: "line", d }),
    createSvg("path", {
      class: "arrowhead",
      d: "M0 0L-10 -4.5L-10 4.5Z",
      transform: `translate(${end.x} ${end.y}) rotate(${angle})`,
    }),
  );
}

/**
 * The width of `text` in pixels.
 * @param {string} text
 * @param {number} fontSize
 */
function measureText(text, fontSize) {
  textContext.font = `${fontSize}px system-ui, sans-serif`;
  return textContext.measureText(text).width;
}
