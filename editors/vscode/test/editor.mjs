// A real VS Code with the built extension: code-server on the loopback interface, driven through Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const USER_SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "extensions.autoUpdate": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
};

/**
 * Opens a copy of the demo project and, unless `opensFile` is false, its `Vouchers.java`, until the test ends.
 * @param {import("node:test").TestContext} test
 * @param {{ trusted: boolean, opensFile?: boolean, files?: (project: string) => Record<string, string> }} options
 */
export async function openDemo(test, { trusted, opensFile = true, files }) {
  const tempDirectory = mkdtempSync(join(tmpdir(), "clinit-vscode-"));
  const project = join(tempDirectory, "shop");
  cpSync("../../testdata/demo/src", join(project, "src"), { recursive: true });
  writeExecutableFile(join(tempDirectory, "data/User/settings.json"), JSON.stringify(USER_SETTINGS));
  for (const [name, text] of Object.entries(files?.(project) ?? {})) writeExecutableFile(join(project, name), text);

  const env = {
    ...process.env,
    XDG_CACHE_HOME: tempDirectory,
    XDG_CONFIG_HOME: tempDirectory,
    XDG_DATA_HOME: tempDirectory,
    EXTENSIONS_GALLERY: "{}",
  };
  const directoryOptions = [
    "--user-data-dir",
    join(tempDirectory, "data"),
    "--extensions-dir",
    join(tempDirectory, "extensions"),
  ];
  execFileSync("code-server", [...directoryOptions, "--install-extension", process.env.VSIX ?? ""], { env });
  const networkOptions = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"];
  const startupOptions = [
    "--disable-telemetry",
    "--disable-update-check",
    ...(trusted ? ["--disable-workspace-trust"] : []),
  ];
  const server = spawn("code-server", [...directoryOptions, ...networkOptions, ...startupOptions], {
    env,
    detached: true,
  });
  test.after(async () => {
    process.kill(-Number(server.pid), "SIGKILL");
    await once(server, "exit");
    rmSync(tempDirectory, { recursive: true, force: true, maxRetries: 5 });
  });
  const host = await readListenAddress(server.stdout);

  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
  test.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  page.setDefaultTimeout(120_000);
  await page.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  const fileUri = `vscode-remote://${host}${project}/src/main/java/shop/Vouchers.java`;
  const payload = JSON.stringify(opensFile ? [["openFile", fileUri]] : []);
  await page.goto(`http://${host}/?${new URLSearchParams({ folder: project, payload }).toString()}`);
  return { page, project };
}

/** @param {import("node:stream").Readable} log */
async function readListenAddress(log) {
  for await (const line of createInterface(log)) {
    const address = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(line)?.[1];
    if (address) {
      return address;
    }
  }
  throw new Error("code-server did not start");
}

/**
 * @param {string} path
 * @param {string} text
 */
function writeExecutableFile(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
}
