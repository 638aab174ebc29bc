// Element construction and keyboard focus. Text from the project only ever becomes text nodes.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** @type {(tag: string, attributes: Attributes, ...children: (Node | string)[]) => SVGElement} */
const createSvg = (tag, attributes, ...children) =>
  populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: (Node | string)[]) => HTMLElement} */
const createHtml = (tag, attributes, ...children) => populateElement(document.createElement(tag), attributes, children);

/** @param {string} id */
const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} label
 * @param {() => void} onClick
 */
function createButton(label, onClick) {
  const button = createHtml("button", { type: "button" }, label);
  button.addEventListener("click", onClick);
  return button;
}

/**
 * Renders the backtick-quoted parts of `message` as code.
 * @param {string} message
 */
function renderMessage(message) {
  return message
    .split("`")
    .map((part, index) => (index % 2 === 1 ? createHtml("code", {}, ...insertBreakPoints(part)) : part));
}

/**
 * Splits a name or path after each separator and before each camel-case word.
 * @param {string} name
 */
const splitName = (name) => name.split(/(?<=[/.$_])|(?<=\p{Ll})(?=\p{Lu})/u);

/**
 * Lets `text` wrap after its separators, and between the camel-case words of a long segment.
 * @param {string} text
 */
function insertBreakPoints(text) {
  const segments = text.split(/(?<=[/.$ ])/).flatMap((segment) => (segment.length > 24 ? splitName(segment) : segment));
  return segments.flatMap((segment) => [segment, createHtml("wbr", {})]);
}

/**
 * Makes `items` one tab stop, within which the arrow keys, Home and End move the focus (a roving tabindex).
 * @param {(HTMLElement | SVGElement)[]} items
 * @param {HTMLElement} [precedingElement] Receives the focus on moving back from the first item.
 */
function enableArrowNavigation(items, precedingElement) {
  let tabStop = items[0];
  for (const [index, item] of items.entries()) {
    item.tabIndex = item === tabStop ? 0 : -1;
    item.addEventListener("focus", () => {
      tabStop.tabIndex = -1;
      tabStop = item;
      item.tabIndex = 0;
    });
    item.addEventListener("keydown", (event) => {
      const { key, altKey, ctrlKey, metaKey } = /** @type {KeyboardEvent} */ (event);
      const [previous, next] = [items[index - 1] ?? precedingElement ?? item, items[index + 1] ?? item];
      const targets = { ArrowUp: previous, ArrowLeft: previous, ArrowDown: next, ArrowRight: next };
      const target = new Map(Object.entries({ ...targets, Home: items[0], End: items.at(-1) })).get(key);
      // With a modifier, these keys are the browser's Back and Forward.
      if (!target || altKey || ctrlKey || metaKey) return;
      event.preventDefault();
      target.focus();
    });
  }
}
