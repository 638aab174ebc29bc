// The content of the main panel: the overview of hazards and cycles, and the neighborhood of one class.

const MAX_CLASS_COUNT = 40;
const MAX_EDGE_COUNT = 120;
const CARD_PAGE_SIZE = 30;
const GROUP_TITLES = { conflict: "Conflict", deadlock: "Deadlock", cycle: "Cycle" };

/** @type {(count: number, noun: string, plural?: string) => string} */
const formatCount = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

/**
 * @typedef {object} ViewContext
 * @property {Model} model
 * @property {{cardLimit: number, edgeLimit: number}} limits
 * @property {(limits: {cardLimit: number, edgeLimit: number}) => void} setLimits Renders the view again.
 * @property {(edge: ClassEdge, element: Element) => void} selectEdge
 */

/** @param {ViewContext} context */
function renderOverview(context) {
  const { model } = context;
  if (model.groups.length > 0) return renderGroupCards(context, model.groups);
  if (model.data.edges.length === 0) return [createHtml("p", {}, "No class initializer triggers another.")];
  const edges = listAllEdges(model);
  if (!edges) return [createHtml("p", {}, "No cycles or conflicts. Select a class from the list.")];
  const drawing = drawSubgraph(model, { classes: listEndpoints(edges), edges, direction: "LR" }, context.selectEdge);
  return [renderCard("", "No cycles or conflicts", ["This is the whole graph."], drawing)];
}

/**
 * @param {ViewContext} context
 * @param {number} focus
 */
function renderNeighborhood(context, focus) {
  const { model, limits } = context;
  const [outgoing, incoming] = [model.getOutgoingEdges(focus), model.getIncomingEdges(focus)];
  const incident = [...outgoing, ...incoming].sort((a, b) => Number(model.isHazard(b)) - Number(model.isHazard(a)));
  // A page generated with `--class` holds only this neighborhood, to the requested depth.
  const edges = (focus === model.data.focus && listAllEdges(model)) || incident.slice(0, limits.edgeLimit);
  const classes = [...new Set([focus, ...listEndpoints(edges)])];
  const { simpleName, packageName, policy, findings } = model.describeClass(focus);
  const triggerCount = formatCount(outgoing.length, "class", "classes");
  /** @type {(Node | string)[]} */
  const description = [`Policy: ${policy}. It triggers ${triggerCount} and is triggered by ${incoming.length}. `];
  if (edges.length < incident.length) {
    const raiseLimit = () => context.setLimits({ ...limits, edgeLimit: limits.edgeLimit * 4 });
    description.push(createButton(`Draw more (${incident.length - edges.length} left)`, raiseLimit));
  }
  const drawing = drawSubgraph(model, { classes, edges, direction: "LR", focus }, context.selectEdge);
  const card = renderCard("neighborhood", simpleName, description, drawing);
  card.prepend(createHtml("small", {}, ...insertBreakPoints(packageName)));
  const findingItems = findings.map((message) => createHtml("li", {}, ...renderMessage(message)));
  if (findings.length > 0) card.lastChild?.before(createHtml("ul", { class: "findings" }, ...findingItems));
  const backLink = createHtml("a", { class: "back", href: "#overview" }, "← Overview");
  return [backLink, card, ...renderGroupCards(context, model.getGroups(focus))];
}

/**
 * Every class edge, or `undefined` if the graph is too large to draw.
 * @param {Model} model
 */
function listAllEdges(model) {
  const edges = [];
  for (const id of model.data.classes.keys()) {
    edges.push(...model.getOutgoingEdges(id).slice(0, MAX_EDGE_COUNT + 1));
    if (edges.length > MAX_EDGE_COUNT) return undefined;
  }
  return edges;
}

/** @param {ClassEdge[]} edges */
const listEndpoints = (edges) => [...new Set(edges.flatMap(({ from, to }) => [from, to]))];

/**
 * @param {ViewContext} context
 * @param {Group[]} groups
 */
function renderGroupCards(context, groups) {
  const { limits } = context;
  const cards = groups.slice(0, limits.cardLimit).map((group) => renderGroupCard(context, group));
  if (cards.length === groups.length) return cards;
  const raiseLimit = () => context.setLimits({ ...limits, cardLimit: limits.cardLimit + CARD_PAGE_SIZE });
  return [...cards, createHtml("p", {}, createButton(`Show more (${groups.length - cards.length} left)`, raiseLimit))];
}

/**
 * @param {ViewContext} context
 * @param {Group} group
 */
function renderGroupCard({ model, selectEdge }, { kind, classes, message }) {
  const drawnClasses = classes.slice(0, MAX_CLASS_COUNT);
  while (model.getInducedEdges(drawnClasses).length > MAX_EDGE_COUNT) drawnClasses.pop();
  const truncationNote =
    drawnClasses.length < classes.length ? ` Only ${drawnClasses.length} are drawn; select one for its neighbors.` : "";
  const edges = model.getInducedEdges(drawnClasses);
  const direction = drawnClasses.length > 4 ? "LR" : "TB";
  const drawing =
    classes.length > 0 ? drawSubgraph(model, { classes: drawnClasses, edges, direction }, selectEdge) : "";
  const size = kind === "conflict" ? "" : `: ${formatCount(classes.length, "class", "classes")}`;
  return renderCard(kind, GROUP_TITLES[kind] + size, renderMessage(message + truncationNote), drawing);
}

/**
 * @param {string} className
 * @param {string} title
 * @param {(Node | string)[]} description
 * @param {SVGElement | string} drawing
 */
function renderCard(className, title, description, drawing) {
  return createHtml(
    "section",
    { class: `card ${className}` },
    createHtml("h2", {}, ...insertBreakPoints(title)),
    createHtml("p", {}, ...description),
    createHtml("div", { class: "drawing" }, drawing),
  );
}
