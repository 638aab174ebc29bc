// The graph that clinit-lint serialized into the page, and queries on it.
// The page's scripts are concatenated in order and share one scope.
//
// Nodes are the classes, followed by the shared methods that several initializers call. The class-to-class edges can
// be quadratic in the number of nodes, so they are derived here, only for the classes that are displayed.

/**
 * @typedef {{name: string, policy: string, isTest: boolean, findings: string[]}} JavaClass
 * @typedef {{from: number, to: number, errorPath: boolean, lastStep: number | null}} NodeEdge
 * @typedef {{from: number, to: number, errorPath: boolean}} ClassEdge
 * @typedef {{kind: "conflict" | "deadlock" | "cycle", classes: number[], message: string}} Group
 * @typedef {object} GraphData
 * @property {JavaClass[]} classes
 * @property {[from: number, to: number, errorPath: number, lastStep: number | null][]} edges
 * @property {[previous: number | null, label: number][]} steps A prefix tree of the edges' traces.
 * @property {[message: string, location: string][]} labels
 * @property {Group[]} groups
 * @property {number | null} focus The class that `--class` names.
 */

class Model {
  /** @type {Map<number, ClassEdge[]>} */
  #outgoingCache = new Map();

  /** @param {GraphData} data */
  constructor(data) {
    this.data = data;
    this.classIds = new Map(data.classes.map(({ name }, id) => [name, id]));
    const edges = data.edges.map(([from, to, errorPath, lastStep]) => ({
      from,
      to,
      errorPath: errorPath > 0,
      lastStep,
    }));
    this.adjacency = {
      from: Map.groupBy(edges, (edge) => edge.from),
      to: Map.groupBy(edges, (edge) => edge.to),
    };
    this.groups = data.groups.map((group) => ({ ...group, classes: this.#orderGroupClasses(group) }));
    const memberships = this.groups.flatMap((group) => group.classes.map((id) => ({ id, group })));
    this.memberships = Map.groupBy(memberships, ({ id }) => id);
    const ranks = data.classes.map((_, id) => this.#computeRank(id));
    this.rankedClassIds = [...data.classes.keys()].sort(
      (a, b) => ranks[a] - ranks[b] || this.#countNodeEdges(b) - this.#countNodeEdges(a),
    );
  }

  /** @param {number} id */
  getGroups(id) {
    return (this.memberships.get(id) ?? []).map(({ group }) => group);
  }

  /** @param {ClassEdge} edge */
  isHazard({ from, to }) {
    const targetGroups = this.getGroups(to);
    return this.getGroups(from).some((group) => group.kind !== "cycle" && targetGroups.includes(group));
  }

  /** @param {number} id */
  getOutgoingEdges(id) {
    const edges =
      this.#outgoingCache.get(id) ??
      this.#findNeighbors(id, "from").map(([to, errorPath]) => ({ from: id, to, errorPath }));
    this.#outgoingCache.set(id, edges);
    return edges;
  }

  /** @param {number} id */
  getIncomingEdges(id) {
    return this.#findNeighbors(id, "to").map(([from, errorPath]) => ({ from, to: id, errorPath }));
  }

  /** @param {number[]} classes */
  getInducedEdges(classes) {
    const members = new Set(classes);
    return classes.flatMap((id) => this.getOutgoingEdges(id)).filter((edge) => members.has(edge.to));
  }

  /**
   * The call trace from the initializer of `from` to the instruction that triggers `to`.
   * @param {ClassEdge} edge
   */
  getTrace({ from, to, errorPath }) {
    const predecessors = this.#traverse(from, "from", errorPath, (node) => !this.#isClass(node));
    return buildPath(predecessors, to).flatMap(({ lastStep }) => {
      const { steps, labels } = this.data;
      const trace = [];
      for (let step = lastStep; step !== null; step = steps[step][0]) trace.push(labels[steps[step][1]]);
      return trace.reverse();
    });
  }

  /**
   * The classes whose names contain `query`: exact simple names first, then in the order of `rankedClassIds`.
   * @param {string} query
   */
  searchClasses(query) {
    /** @param {string} name */
    const normalizeName = (name) => name.toLowerCase().replaceAll("$", ".");
    const needle = normalizeName(query.trim());
    const matches = this.rankedClassIds.filter((id) => normalizeName(this.data.classes[id].name).includes(needle));
    const { exact = [], partial = [] } = Object.groupBy(matches, (id) =>
      `.${normalizeName(this.data.classes[id].name)}`.endsWith(`.${needle}`) ? "exact" : "partial",
    );
    return [...exact, ...partial];
  }

  /** @param {number} id */
  describeClass(id) {
    const { name } = this.data.classes[id];
    const dotIndex = name.lastIndexOf(".");
    return {
      ...this.data.classes[id],
      href: `#${new URLSearchParams({ class: name })}`,
      simpleName: name.slice(dotIndex + 1),
      packageName: name.slice(0, Math.max(dotIndex, 0)),
    };
  }

  /** @param {number} id */
  hasHazard(id) {
    return this.data.classes[id].findings.length > 0 || this.getGroups(id).some(({ kind }) => kind !== "cycle");
  }

  /** @param {number} node */
  #isClass(node) {
    return node < this.data.classes.length;
  }

  /** @param {number} id */
  #countNodeEdges(id) {
    return (this.adjacency.from.get(id)?.length ?? 0) + (this.adjacency.to.get(id)?.length ?? 0);
  }

  /**
   * The sort key of the class list: hazards, cycles, then the rest, and test classes after all others.
   * @param {number} id
   */
  #computeRank(id) {
    const relevance = this.hasHazard(id) ? 0 : this.memberships.has(id) ? 1 : 2;
    return relevance + (this.data.classes[id].isTest ? 3 : 0);
  }

  /**
   * The classes that are one class edge away from `id`, each with whether only an error path connects them.
   * @param {number} id
   * @param {"from" | "to"} endpoint The end of the edges at which `id` is.
   * @returns {[number, boolean][]}
   */
  #findNeighbors(id, endpoint) {
    const [normal, all] = [false, true].map((includesErrorPaths) =>
      this.#traverse(id, endpoint, includesErrorPaths, (node) => !this.#isClass(node)),
    );
    return [...all.keys()]
      .filter((node) => node !== id && this.#isClass(node))
      .map((node) => [node, !normal.has(node)]);
  }

  /**
   * Breadth-first search. Maps each reached node to the edge that reached it, and `start` to `undefined`.
   * @param {number} start
   * @param {"from" | "to"} endpoint "from" follows edges forward, and "to" backward.
   * @param {boolean} includesErrorPaths
   * @param {(node: number, reached: Map<number, unknown>) => boolean} shouldExpand
   */
  #traverse(start, endpoint, includesErrorPaths, shouldExpand) {
    /** @type {Map<number, NodeEdge | undefined>} */
    const predecessors = new Map([[start, undefined]]);
    for (const node of predecessors.keys()) {
      if (node !== start && !shouldExpand(node, predecessors)) continue;
      for (const edge of this.adjacency[endpoint].get(node) ?? []) {
        const next = endpoint === "from" ? edge.to : edge.from;
        if ((includesErrorPaths || !edge.errorPath) && !predecessors.has(next)) predecessors.set(next, edge);
      }
    }
    return predecessors;
  }

  /**
   * A group's classes, starting with those on the shortest paths between its first two.
   * @param {Group} group
   */
  #orderGroupClasses({ kind, classes }) {
    if (classes.length < 2) return classes;
    /** @type {(start: number, goal: number) => number[]} */
    const findPathClasses = (start, goal) => {
      const predecessors = this.#traverse(start, "from", true, (_, reached) => !reached.has(goal));
      const nodes = buildPath(predecessors, goal).map((edge) => edge.to);
      return nodes.filter((node) => this.#isClass(node));
    };
    const [first, second] = classes;
    const returnPath = kind === "conflict" ? [] : findPathClasses(second, first);
    return [...new Set([first, second, ...findPathClasses(first, second), ...returnPath, ...classes])];
  }
}

/**
 * The edges from the start of a forward search to `goal`; empty if the search did not reach it.
 * @param {Map<number, NodeEdge | undefined>} predecessors
 * @param {number} goal
 */
function buildPath(predecessors, goal) {
  const path = [];
  for (let edge = predecessors.get(goal); edge; edge = predecessors.get(edge.from)) path.push(edge);
  return path.reverse();
}
