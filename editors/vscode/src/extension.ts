import { execFile } from "node:child_process";
import { basename, isAbsolute } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

const NAME = "clinit-lint";

let client: LanguageClient | undefined;
/** Serializes starts and stops, so that rapid configuration changes leave one server running. */
let pendingRestart = Promise.resolve();

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel(NAME, { log: true });
  const restartServer = () =>
    (pendingRestart = pendingRestart.then(stopServer).then(() => startServer(context, output)));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand(`${NAME}.restart`, restartServer),
    vscode.commands.registerCommand(`${NAME}.showOutput`, () => output.show()),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(NAME) && restartServer()),
  );
  return restartServer();
}

export function deactivate(): Promise<void> {
  return pendingRestart.then(stopServer);
}

async function startServer(context: vscode.ExtensionContext, output: vscode.LogOutputChannel): Promise<void> {
  const settings = vscode.workspace.getConfiguration(NAME);
  if (!settings.get<boolean>("enable")) {
    return;
  }
  const bundledServerPath = context.asAbsolutePath(`server/${NAME}${process.platform === "win32" ? ".exe" : ""}`);
  // VS Code hides an untrusted workspace's value of this setting: see `restrictedConfigurations`.
  const command = settings.get<string>("path") || bundledServerPath;
  // Windows searches `cwd` for `command` first, so it must not be the workspace.
  const options = { cwd: context.extensionPath };
  try {
    if (!isAbsolute(command) && basename(command) !== command) {
      throw new Error("the path is not absolute");
    }
    const { stdout } = await promisify(execFile)(command, ["--version"], { ...options, timeout: 30_000 });
    output.info(`Starting ${stdout.trim()} from ${command}`);
    client = new LanguageClient(NAME, NAME, { command, args: ["lsp"], options }, createClientOptions(settings, output));
    await client.start();
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    const message = `${NAME} could not start its server, ${command}: ${cause}.`;
    output.error(message);
    void showStartupError(message);
  }
}

async function stopServer(): Promise<void> {
  const previousClient = client;
  client = undefined;
  // A server that has crashed or never started cannot be stopped, and need not be.
  await previousClient?.dispose().catch(() => undefined);
}

function createClientOptions(
  settings: vscode.WorkspaceConfiguration,
  output: vscode.LogOutputChannel,
): LanguageClientOptions {
  return {
    // A build can name any file as an argument file or script, and a quick fix must see that file's unsaved text.
    documentSelector: [{ scheme: "file" }],
    outputChannel: output,
    initializationOptions: { showNotes: settings.get<boolean>("showNotes") },
    middleware: {
      // This command runs the project's build. `enablement` only hides it, and does not stop other callers.
      executeCommand: (command, commandArguments, next) =>
        command === `${NAME}.resolveDependencies` && !vscode.workspace.isTrusted
          ? vscode.window.showErrorMessage("Resolving dependencies runs the build, so it needs a trusted workspace.")
          : next(command, commandArguments),
      window: {
        // The server only requests rule pages.
        showDocument: async ({ uri }) => {
          await vscode.commands.executeCommand("markdown.showPreviewToSide", vscode.Uri.parse(uri));
          return { success: true };
        },
      },
    },
  };
}

async function showStartupError(message: string): Promise<void> {
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", `${NAME}.path`);
  }
}
