import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { openDemo } from "./editor.mjs";
import {
  applyQuickFix,
  locateErrorCount,
  retryUntil,
  runCommand,
  SQUIGGLE,
  saveFiles,
  waitForUnderlinedText,
} from "./workbench.mjs";

await test("a Maven project shows its findings with no file open", async (context) => {
  const files = () => ({ "pom.xml": "<project><artifactId>shop</artifactId></project>" });
  const { page } = await openDemo(context, { trusted: true, opensFile: false, files });
  await locateErrorCount(page, 1).waitFor();
  assert.equal(await page.locator(".view-line").count(), 0);
});

await test("a source fix and fix-all apply, and a second fix-all changes nothing", async (context) => {
  const path = "src/main/java/shop/Vouchers.java";
  const source = `package shop;

import java.util.Random;

class Vouchers {
    private static final Random SECRET = new Random();
    static final int FIRST = getFirst();
    private static final int[] CODES = {1, 2};

    static int getFirst() { return CODES[0]; }
    static int draw() { return SECRET.nextInt(); }
}

class Stamps {
    static final int FIRST = getFirst();
    private static final int[] VALUES = {3};

    static int getFirst() { return VALUES[0]; }
}
`;
  const { page, project } = await openDemo(context, { trusted: true, files: () => ({ [path]: source }) });
  await locateErrorCount(page, 3).waitFor();
  await applyQuickFix(page, "SECRET", "Replace Vouchers.SECRET with ThreadLocalRandom.current()", {
    locator: locateErrorCount(page, 2),
  });
  await retryUntil({ locator: locateErrorCount(page, 0) }, () => runCommand(page, "Fix All"));
  await saveFiles(page, ["Vouchers.java"]);
  const fixed = readFileSync(`${project}/${path}`, "utf8");
  assert.match(fixed, /CODES = .*FIRST = .*ThreadLocalRandom\.current\(\)\.nextInt.*VALUES = .*FIRST = /s);
  await retryUntil({ locator: page.getByText("No fix all action available") }, () => runCommand(page, "Fix All"));
  assert.equal(await page.locator(".tab.dirty").count(), 0);
});

await test("the diagnostic underlines the field, and each quick fix applies", async (context) => {
  const { page } = await openDemo(context, { trusted: true });
  const squiggle = page.locator(SQUIGGLE);
  await waitForUnderlinedText(page, "SECRET");

  await page.keyboard.press("Control+Shift+M");
  const unopenedFileFinding = page.locator(".markers-panel .monaco-list-row", { hasText: "init-deadlock" });
  await unopenedFileFinding.waitFor();
  await retryUntil({ locator: page.locator(".monaco-hover:visible", { hasText: "At build time" }) }, async () => {
    await page.mouse.move(0, 0);
    await page.locator(".view-line").getByText("Vouchers").first().hover();
  });
  if (process.env.SCREENSHOT) {
    await page.screenshot({ path: process.env.SCREENSHOT });
  }
  await page.keyboard.press("Escape");

  await applyQuickFix(page, "SECRET", "Suppress build-time-random here", { locator: squiggle, state: "detached" });
  await page.keyboard.press("Control+z");
  await squiggle.waitFor({ state: "attached" });

  await applyQuickFix(page, "SECRET", "Explain build-time-random", {
    locator: page.locator(".tab", { hasText: "Preview build-time-random.md" }),
  });

  await applyQuickFix(page, "SECRET", "Initialize shop.Vouchers at run time", {
    locator: page.locator(".markers-panel .monaco-list-row", { hasText: "Vouchers.java" }),
    state: "detached",
  });
  await squiggle.waitFor({ state: "detached" });
  await unopenedFileFinding.waitFor();
});

/** @param {string} project */
function createFailingServerFiles(project) {
  return {
    ".vscode/settings.json": JSON.stringify({ "clinit-lint.path": `${project}/server.sh` }),
    "server.sh": `#!/bin/sh\ntouch '${project}/ran'\nexit 1\n`,
  };
}

await test("an untrusted workspace cannot choose the server", async (context) => {
  const { page, project } = await openDemo(context, { trusted: false, files: createFailingServerFiles });
  await page.locator(SQUIGGLE).waitFor({ state: "attached" });
  assert.ok(!existsSync(`${project}/ran`));
});

await test("a trusted workspace can choose the server, and a startup failure is reported", async (context) => {
  const { page, project } = await openDemo(context, { trusted: true, files: createFailingServerFiles });
  await page.locator(".notification-toast", { hasText: "could not start its server" }).waitFor();
  assert.ok(existsSync(`${project}/ran`));
});

await test("a deferral applied twice edits the unsaved text of an argument file", async (context) => {
  const source = "package shop;\nclass Vouchers {\n  static final Object SECRET = new java.util.Random();\n}\n";
  const files = () => ({
    Dockerfile: "FROM graalvm\nRUN native-image @native.args -jar shop.jar\n",
    "pom.xml": "<project><artifactId>shop</artifactId></project>",
    "native.args": "--initialize-at-build-time=shop,shop.Vouchers\n",
    "src/main/java/shop/Vouchers.java": source,
  });
  const { page, project } = await openDemo(context, { trusted: true, files });
  const squiggle = page.locator(SQUIGGLE);
  await squiggle.waitFor({ state: "attached" });
  // The file is not saved, so only its synchronized text can clear the finding.
  await applyQuickFix(page, "SECRET", "Initialize shop.Vouchers at run time", { locator: squiggle, state: "detached" });
  await page.locator(".view-line").first().click({ force: true });
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText("class Stamps { static final Object STAMP = new java.util.Random(); }");
  await squiggle.waitFor({ state: "attached" });
  await applyQuickFix(page, "STAMP", "Initialize shop.Stamps at run time", { locator: squiggle, state: "detached" });
  await saveFiles(page, ["Vouchers.java", "native.args"]);
  const expected = [
    "--initialize-at-build-time=shop",
    "--initialize-at-run-time=shop.Stamps",
    "--initialize-at-run-time=shop.Vouchers",
  ];
  assert.deepEqual(readFileSync(`${project}/native.args`, "utf8").trim().split(/\s+/).sort(), expected);
});
