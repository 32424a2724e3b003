// Starts `vxs lsp` for .vxs files, and again whenever its settings change.
const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

async function stop() {
  const running = client;
  client = undefined;
  if (running?.isRunning()) {
    await running.stop();
  }
}

async function start() {
  await stop();
  const settings = workspace.getConfiguration("vxs");
  const [command, root] = [settings.get("path", "") || "vxs", settings.get("root", "")];
  const server = { command, args: root ? ["lsp", `--root=${root}`] : ["lsp"] };
  client = new LanguageClient("vxs", server, { documentSelector: [{ scheme: "file", language: "vxs" }] });
  await client.start().catch(() => {
    window.showErrorMessage(`"${command}" cannot be started. Install vxs, or give its place in the setting vxs.path.`);
  });
}

/** @param {import("vscode").ExtensionContext} context */
async function activate(context) {
  const watcher = workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("vxs") && start());
  context.subscriptions.push(watcher);
  await start();
}

module.exports = { activate, deactivate: stop };
