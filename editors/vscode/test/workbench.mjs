// User actions in VS Code's workbench. Each waits for a state of the page, never for a duration.
import { errors } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{ locator: import("playwright-core").Locator, state?: "attached" | "detached" }} Condition */

export const SQUIGGLE = ".monaco-editor .squiggly-error";
const ATTEMPT_TIMEOUT = { timeout: 5000 };
const MAX_ATTEMPT_COUNT = 20;

/**
 * Repeats `action` until `condition` holds. VS Code drops a menu, hover or code action request whenever diagnostics,
 * the layout or the focus change, and its own request for the light bulb can cancel the user's.
 * @param {Condition} condition
 * @param {() => Promise<void>} action
 */
export async function retryUntil({ locator, state = "attached" }, action) {
  for (let attemptCount = 1; ; attemptCount++) {
    try {
      await action();
      return await locator.first().waitFor({ state, ...ATTEMPT_TIMEOUT });
    } catch (error) {
      if (!(error instanceof errors.TimeoutError) || attemptCount === MAX_ATTEMPT_COUNT) throw error;
      const isAttached = (await locator.count()) > 0;
      // The previous attempt may have taken effect after its timeout.
      if (attemptCount > 1 && isAttached === (state === "attached")) return;
    }
  }
}

/**
 * Applies the quick fix `title` at the first occurrence of `word`, and waits for its `effect`.
 * @param {Page} page
 * @param {string} word
 * @param {string} title
 * @param {Condition} effect
 */
export async function applyQuickFix(page, word, title, effect) {
  const action = page.locator(".action-widget .monaco-list-row", { hasText: title });
  // The text cursor may cover the word, and the menu ignores clicks until the pointer has moved.
  const pointerOptions = { force: true, ...ATTEMPT_TIMEOUT };
  await retryUntil(effect, async () => {
    await page.keyboard.press("Escape");
    await page.locator(".view-line").getByText(new RegExp(word)).first().click(pointerOptions);
    await page.keyboard.press("Control+.");
    await action.waitFor(ATTEMPT_TIMEOUT);
    await page.mouse.move(0, 0);
    await action.hover(pointerOptions);
    await action.click(pointerOptions);
  });
}

/**
 * Runs the palette's command `title` by keyboard, because the list reuses its rows while it filters.
 * @param {Page} page
 * @param {string} title
 */
export async function runCommand(page, title) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>${title}`, ATTEMPT_TIMEOUT);
  const focusedLabel = page.locator(".quick-input-list .monaco-list-row.focused .label-name");
  await focusedLabel.filter({ hasText: new RegExp(`^${title}$`) }).waitFor(ATTEMPT_TIMEOUT);
  await page.keyboard.press("Enter");
}

/**
 * Saves the modified files `fileNames`.
 * @param {Page} page
 * @param {string[]} fileNames
 */
export async function saveFiles(page, fileNames) {
  // The command saves only files that have a tab, and VS Code opens one 800 ms after an edit of a closed file.
  for (const name of fileNames) await page.locator(`.tab.dirty[data-resource-name="${name}"]`).waitFor();
  const allSaved = /** @type {const} */ ({ locator: page.locator(".tab.dirty"), state: "detached" });
  await retryUntil(allSaved, () => runCommand(page, "File: Save All Files"));
}

/**
 * The status bar item, while it counts `errorCount` errors.
 * @param {Page} page
 * @param {number} errorCount
 */
export function locateErrorCount(page, errorCount) {
  return page.locator('[id="status.problems"]', { hasText: new RegExp(`^\\s*${errorCount}\\s+\\d+\\s*$`) });
}

/**
 * Waits until the first error underlines exactly `expectedText`.
 * @param {Page} page
 * @param {string} expectedText
 */
export async function waitForUnderlinedText(page, expectedText) {
  await page.waitForFunction(isUnderlined, { selector: SQUIGGLE, expectedText });
}

/**
 * Runs in the page. It finds the squiggle itself, because each rendering replaces that element.
 * @param {{ selector: string, expectedText: string }} parameters
 */
function isUnderlined({ selector, expectedText }) {
  const { left, right, top, bottom } = document.querySelector(selector)?.getBoundingClientRect() ?? new DOMRect();
  let text = "";
  for (const { firstChild } of document.querySelectorAll(".view-line > span > span")) {
    for (let index = 0; firstChild instanceof Text && index < firstChild.length; index++) {
      const range = new Range();
      range.setStart(firstChild, index);
      range.setEnd(firstChild, index + 1);
      const box = range.getBoundingClientRect();
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      text += left < x && x < right && top < y && y < bottom ? firstChild.data[index] : "";
    }
  }
  return text === expectedText;
}
