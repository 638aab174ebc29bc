// Opens pages in Chromium. CLINIT_LINT names the binary; LARGE_PROJECT, if set, a large tree that has cycles.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { CLINIT_LINT = "clinit-lint", LARGE_PROJECT } = process.env;
const MARKUP = "<img src=x onerror=alert(1)><!--<script>&amp;";
const scratchDirectory = mkdtempSync(join(tmpdir(), "clinit-page-"));
const browser = await chromium.launch({
  executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
});
after(async () => {
  await browser.close();
  rmSync(scratchDirectory, { recursive: true });
});

const project = join(scratchDirectory, "project");
mkdirSync(join(project, MARKUP), { recursive: true });
writeFileSync(
  join(project, MARKUP, "Shape.java"),
  `package art;
  public class Shape { static final Shape UNIT = make(); static Shape make() { return new Circle(); } }
  class Circle extends Shape { static Object ink = Palette.INK; }
  class Palette { static Object INK = new Object(); }
  class Easel { static Object wood = Forest.OAK; }
  class Forest { static Object OAK = new Object(); }
  class Isolated {}`,
);

/**
 * Writes a project with the given files, and returns its directory.
 * @param {Record<string, string>} files
 */
function createProject(files) {
  const directory = mkdtempSync(join(scratchDirectory, "project-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
  return directory;
}

/** @type {(count: number, generate: (index: number) => string) => string} */
const repeat = (count, generate) => Array.from({ length: count }, (_, index) => generate(index)).join("\n");

const LONG_NAME = "AbstractConcurrentReferenceCountedSingletonProxyFactoryBeanPostProcessorRegistrationDelegate";
// 45 deadlocks, a class that 220 others trigger, and a test class with more edges than any class in a deadlock.
const largeProject = createProject({
  "src/main/java/Cycles.java": repeat(
    45,
    (n) => `class Base${n} { static Object DEFAULT = new Sub${n}(); } class Sub${n} extends Base${n} {}`,
  ),
  "src/main/java/Hub.java": `package org.example.application.infrastructure.persistence.configuration.internal;
    class ${LONG_NAME} { static Object STATE = new Object(); }
    ${repeat(220, (n) => `class Client${n} { static Object state = ${LONG_NAME}.STATE; }`)}`,
  "src/test/java/AllTest.java": `class AllTest { ${repeat(9, (n) => `static Object f${n} = Base${n}.DEFAULT;`)} }`,
});

/**
 * Fails the test if the page throws, opens a dialog or requests any other resource.
 * @param {import("node:test").TestContext} context
 * @param {string[]} options
 */
async function openPage(context, ...options) {
  const file = join(scratchDirectory, "graph.html");
  execFileSync(CLINIT_LINT, ["graph", "--format", "html", "--output", file, ...options], { cwd: scratchDirectory });
  const page = await browser.newPage({ viewport: { width: 1500, height: 900 } });
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => errors.push(message.text()));
  page.on("dialog", (dialog) => errors.push(dialog.message()));
  page.on("request", (request) => request.isNavigationRequest() || errors.push(request.url()));
  context.after(() => assert.deepEqual(errors, []));
  await page.goto(pathToFileURL(file).href);
  return page;
}

/** @param {import("playwright-core").Page} page */
const listDrawnClasses = async (page) =>
  (await page.locator(".card").first().locator(".node .name").allTextContents()).sort();

test("opens on the cycle, and an edge shows its trace with markup as text", async (context) => {
  const page = await openPage(context, project);
  assert.deepEqual(await page.locator(".card h2").allTextContents(), ["Deadlock: 2 classes"]);
  assert.deepEqual(await listDrawnClasses(page), ["Circle", "Shape"]);
  await page.locator(".edge", { hasText: "art.Shape triggers art.Circle" }).locator(".arrowhead").click();
  const trace = await page.locator("#trace").innerText();
  assert.match(trace, /Shape triggers Circle.*make/s);
  assert.ok(trace.includes(`${MARKUP}/Shape.java:2:`), trace);
  assert.equal(await page.locator("img").count(), 0);
});

for (const [query, expectedClasses] of Object.entries({ forest: ["Easel", "Forest"], isolated: ["Isolated"] })) {
  test(`a search for "${query}" opens the class and its neighbors`, async (context) => {
    const page = await openPage(context, project);
    await page.fill("#search", query);
    await page.press("#search", "Enter");
    await page.waitForSelector(".node.focus");
    assert.deepEqual(await listDrawnClasses(page), expectedClasses);
  });
}

test("classes are colored by policy, and a conflict comes first", async (context) => {
  const policy = ["--graalvm=17", "--initialize-at-build-time=art.Easel", "--initialize-at-run-time=art.Forest"];
  const page = await openPage(context, project, ...policy);
  assert.deepEqual(await listDrawnClasses(page), ["Easel", "Forest"]);
  const rectangles = page.locator(".card.conflict .node rect");
  const fills = await rectangles.evaluateAll((elements) => elements.map((element) => getComputedStyle(element).fill));
  assert.equal(new Set(fills).size, 2);
});

test("a conflict in a class without edges is displayed", async (context) => {
  const directory = createProject({ "Alone.java": "class Alone { static Object state = new Object(); }" });
  const page = await openPage(context, directory, "--initialize-at-build-time=Alone", "--initialize-at-run-time=Alone");
  assert.match(await page.innerText(".card.conflict"), /Alone/);
});

test("--class opens on that class", async (context) => {
  const page = await openPage(context, project, "--class", "Palette");
  assert.deepEqual(await listDrawnClasses(page), ["Circle", "Palette"]);
});

test("edges through shared methods equal those of the JSON format", async (context) => {
  const directory = createProject({
    "Shared.java": repeat(
      12,
      (n) => `class U${n} { static Object m(Object o) {
        U${(n * 7 + 1) % 12}.m(o); if (o != null) U${(n * 3 + 2) % 12}.m(new U${n}()); return U${(n + 1) % 12}.m(o); } }
      class C${n} { static final Object X = U${n}.m(new Object()); }`,
    ),
  });
  const page = await openPage(context, directory);
  /** @type {{edges: {from: string, to: string}[]}} */
  const graph = JSON.parse(execFileSync(CLINIT_LINT, ["graph", "--format=json", directory], { encoding: "utf8" }));
  const expected = graph.edges.filter(({ from }) => from === "C0").map(({ to }) => `C0 triggers ${to}`);
  await page.goto(`${page.url()}#class=C0`);
  await page.waitForSelector(".node.focus");
  assert.deepEqual((await page.locator(".edge title").allTextContents()).sort(), expected.sort());
  await page.locator(".edge").last().press("Enter");
  assert.match(await page.innerText("#trace"), /U0\.m.*triggers/s);
});

test("the keyboard reaches the first edge in two presses, and moves with the arrow keys", async (context) => {
  const page = await openPage(context, largeProject);
  /** @param {string[]} keys */
  const pressKeys = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await pressKeys("Space");
  await page.waitForFunction(() => Number(document.querySelector("#view")?.scrollTop) > 0);
  await pressKeys("Tab", "Space");
  assert.equal(await page.innerText("#trace h3"), "Base0 triggers Sub0");
  await pressKeys("ArrowDown", "Space");
  assert.equal(await page.innerText("#trace h3"), "Sub0 triggers Base0");
  await pressKeys("/", ..."sub1", "ArrowDown", "ArrowDown", "Space");
  assert.equal(await page.innerText(".neighborhood h2"), "Sub10");
});

test("Back and a reload restore the scroll position, the search and the selected edge", async (context) => {
  const page = await openPage(context, largeProject);
  const readState = () =>
    page.evaluate(() => ({
      scrollTop: document.querySelector("#view")?.scrollTop,
      query: document.querySelector("input")?.value,
      matchCount: document.querySelectorAll("#matches a").length,
      selectedEdge: document.querySelector(".edge.selected")?.textContent,
      trace: document.querySelector("#trace")?.textContent,
    }));
  await page.fill("#search", "base4");
  await page.getByText("Show more").click();
  const lastCard = page.locator(".card").last();
  await lastCard.locator(".arrowhead").first().click();
  const expected = await readState();
  assert.ok(expected.scrollTop && expected.selectedEdge);

  await lastCard.locator(".node").first().click();
  await page.waitForSelector(".neighborhood");
  assert.equal(await page.inputValue("#search"), "base4");
  await page.fill("#search", "client");
  await page.goBack();
  await page.waitForSelector(".neighborhood", { state: "detached" });
  assert.deepEqual(await readState(), expected);
  await page.reload();
  assert.deepEqual(await readState(), expected);
});

test("a scroll that ends during a navigation does not carry its position to the next view", async (context) => {
  const page = await openPage(context, largeProject);
  await page.evaluate((name) => {
    document.querySelector("#view")?.scrollTo(0, 200);
    location.hash = `class=org.example.application.infrastructure.persistence.configuration.internal.${name}`;
    dispatchEvent(new Event("scrollend"));
  }, LONG_NAME);
  await page.waitForSelector(".node.focus");
  assert.equal(await page.locator(".drawing").evaluate(({ scrollTop }) => scrollTop > 0), true);
  assert.equal(await page.locator("#view").evaluate(({ scrollTop }) => scrollTop), 0);
});

test("a class with many neighbors and a long name opens with its title and its node in view", async (context) => {
  const page = await openPage(context, largeProject);
  await page.fill("#search", LONG_NAME);
  await page.press("#search", "Enter");
  await page.waitForSelector(".node.focus");
  const view = await page.locator("#view").boundingBox();
  for (const selector of [".neighborhood h2", ".node.focus"]) {
    const box = await page.locator(selector).boundingBox();
    assert.ok(box && view && box.y >= 0 && box.y + box.height <= view.height, selector);
    assert.ok(box.x >= view.x && box.x + box.width <= view.x + view.width, selector);
  }
  assert.ok(Number((await page.locator(".node.focus").boundingBox())?.width) <= 200);
  assert.equal(await page.locator(".node.focus .name").textContent(), LONG_NAME);
});

test("the class list starts with the classes in hazards, and omits tests from its first page", async (context) => {
  const page = await openPage(context, largeProject);
  const names = await page.locator("#matches a").allTextContents();
  assert.ok(names.slice(0, 90).every((name) => /^(Base|Sub)\d+$/.test(name)));
  assert.ok(!names.some((name) => name.includes("AllTest")));
  await page.fill("#search", "alltest");
  assert.deepEqual(await page.locator("#matches a").allTextContents(), ["AllTest (test)"]);
});

test("LARGE_PROJECT opens on a subset of its classes", { skip: !LARGE_PROJECT }, async (context) => {
  const page = await openPage(context, `${LARGE_PROJECT}`);
  const [classCount, nodeCount] = [parseInt(await page.innerText("#totals"), 10), await page.locator(".node").count()];
  assert.ok(nodeCount > 0 && nodeCount < classCount / 2, `${nodeCount} of ${classCount}`);
  await page.locator(".edge").first().press("Enter");
  assert.ok((await page.locator("#trace li").count()) > 0);
  await page.locator("#matches a").first().click();
  await page.waitForSelector(".node.focus");
});
