// Connects the three panels (class list, main view, call trace) to the URL and the session history.
// The URL names the class. The rest of the state is stored in the history entry, which survives Back and a reload.

const MAX_MATCH_COUNT = 200;
const DEFAULT_LIMITS = { cardLimit: CARD_PAGE_SIZE, edgeLimit: MAX_CLASS_COUNT };

/**
 * @typedef {object} PageState
 * @property {string} query
 * @property {typeof DEFAULT_LIMITS} limits
 * @property {{cardIndex: number, key: string} | undefined} selectedEdge
 * @property {[left: number, top: number][]} scrollOffsets In the order of `listScrollContainers`.
 */

const model = new Model(JSON.parse(getElement("data").textContent));
const searchInput = /** @type {HTMLInputElement} */ (getElement("search"));
const [matchList, viewPanel, tracePanel] = ["matches", "view", "trace"].map(getElement);
const traceHint = [...tracePanel.children];
let limits = DEFAULT_LIMITS;
let renderedHash = location.hash;

const listCards = () => [...viewPanel.querySelectorAll(".card")];
const listScrollContainers = () => [matchList, viewPanel, ...viewPanel.querySelectorAll(".drawing")];

/** @returns {PageState} */
function captureState() {
  const edge = viewPanel.querySelector(".edge.selected");
  const cardIndex = listCards().findIndex((card) => card.contains(edge));
  return {
    query: searchInput.value,
    limits,
    selectedEdge: edge ? { cardIndex, key: `${edge.getAttribute("data-key")}` } : undefined,
    scrollOffsets: listScrollContainers().map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]),
  };
}

function saveState() {
  // Between a navigation and its `hashchange` event, the history entry belongs to the next view.
  if (location.hash === renderedHash) history.replaceState(captureState(), "");
}

/** @param {PageState | null} state `null` for a new history entry, which keeps the search of the previous one. */
function renderPage(state) {
  renderedHash = location.hash;
  limits = state?.limits ?? DEFAULT_LIMITS;
  if (state && state.query !== searchInput.value) {
    searchInput.value = state.query;
    renderMatches();
  }
  const requestedName = new URLSearchParams(location.hash.slice(1)).get("class") ?? "";
  const focus = location.hash === "" ? model.data.focus : (model.classIds.get(requestedName) ?? null);
  const context = { model, limits, setLimits, selectEdge };
  viewPanel.replaceChildren(...(focus === null ? renderOverview(context) : renderNeighborhood(context, focus)));
  tracePanel.replaceChildren(...traceHint);
  // The arrow keys and Space then scroll the view, and Tab goes to its first edge.
  viewPanel.focus({ preventScroll: true });
  viewPanel.querySelector(".node.focus")?.scrollIntoView({ block: "center", inline: "center" });
  viewPanel.scrollTo(0, 0);
  if (state) restoreViewState(state);
  saveState();
}

/** @param {PageState} state */
function restoreViewState({ selectedEdge, scrollOffsets }) {
  const edge = selectedEdge && listCards()[selectedEdge.cardIndex]?.querySelector(`[data-key="${selectedEdge.key}"]`);
  if (edge instanceof SVGElement) {
    edge.dispatchEvent(new Event("click"));
    edge.focus({ preventScroll: true });
  }
  for (const [index, container] of listScrollContainers().entries()) {
    container.scrollTo(...(scrollOffsets[index] ?? [0, 0]));
  }
}

/** @param {typeof DEFAULT_LIMITS} newLimits */
function setLimits(newLimits) {
  renderPage({ ...captureState(), limits: newLimits });
}

/**
 * @param {ClassEdge} edge
 * @param {Element} element
 */
function selectEdge(edge, element) {
  viewPanel.querySelector(".edge.selected")?.classList.remove("selected");
  element.classList.add("selected");
  const steps = model
    .getTrace(edge)
    .map(([message, location]) =>
      createHtml("li", {}, ...renderMessage(message), createHtml("small", {}, ...insertBreakPoints(location))),
    );
  const title = `${model.describeClass(edge.from).simpleName} triggers ${model.describeClass(edge.to).simpleName}`;
  tracePanel.replaceChildren(
    createHtml("h3", {}, ...insertBreakPoints(title)),
    createHtml("p", { class: "hint" }, edge.errorPath ? "Only a catch block or a path that throws leads there." : ""),
    createHtml("ol", {}, ...steps),
  );
  saveState();
}

function renderMatches() {
  const matches = model.searchClasses(searchInput.value);
  const links = matches.slice(0, MAX_MATCH_COUNT).map((id) => {
    const { policy, href, simpleName, packageName, isTest } = model.describeClass(id);
    return createHtml(
      "a",
      { class: `${policy} ${model.hasHazard(id) ? "hazard" : ""}`, href },
      ...insertBreakPoints(simpleName),
      createHtml("small", {}, ...insertBreakPoints(packageName), isTest ? " (test)" : ""),
    );
  });
  enableArrowNavigation(links, searchInput);
  const omittedCount = matches.length - links.length;
  const footer =
    matches.length === 0 ? "No class matches." : omittedCount > 0 ? `${omittedCount} more; type to filter them.` : "";
  const items = links.map((link) => createHtml("li", {}, link));
  matchList.replaceChildren(...items, createHtml("li", { class: "hint" }, footer));
  matchList.scrollTo(0, 0);
}

function renderTotals() {
  const groupCounts = Object.entries(GROUP_TITLES).flatMap(([kind, title]) => {
    const { length } = model.groups.filter((group) => group.kind === kind);
    return length > 0 ? [formatCount(length, title.toLowerCase())] : [];
  });
  const classCount = formatCount(model.data.classes.length, "class", "classes");
  getElement("totals").textContent = [classCount, ...groupCounts].join(", ");
}

searchInput.addEventListener("input", () => {
  renderMatches();
  saveState();
});
searchInput.addEventListener("keydown", (event) => {
  const firstLink = matchList.querySelector("a");
  if (event.key === "Enter") firstLink?.click();
  else if (event.key === "ArrowDown") firstLink?.focus();
  else return;
  event.preventDefault();
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== searchInput) {
    event.preventDefault();
    searchInput.select();
    searchInput.focus();
  } else if (event.key === " " && event.target instanceof Element && event.target.matches("a")) {
    event.preventDefault();
    event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  }
});
// A click on a link leaves the history entry, possibly before a scroll has ended.
for (const type of ["scrollend", "click"]) addEventListener(type, saveState, { capture: true });
addEventListener("hashchange", () => renderPage(history.state));
history.scrollRestoration = "manual";
renderTotals();
renderMatches();
renderPage(history.state);
