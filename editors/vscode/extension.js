// Starts `ruledsl lsp`, and starts it again when its setting changes.
const { existsSync } = require("node:fs");
const { join } = require("node:path");
const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

function command() {
  const inVenv = process.platform === "win32" ? ["Scripts", "ruledsl.exe"] : ["bin", "ruledsl"];
  const near = (workspace.workspaceFolders ?? []).map((folder) => join(folder.uri.fsPath, ".venv", ...inVenv));
  return workspace.getConfiguration("ruledsl").get("command") || near.find(existsSync) || "ruledsl";
}

async function start(fileEvents) {
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "ruledsl" }));
  const server = { command: command(), args: ["lsp"] };
  client = new LanguageClient("ruledsl", "ruledsl", server, { documentSelector, synchronize: { fileEvents } });
  try {
    await client.start();
  } catch {
    window.showErrorMessage(`'${server.command} lsp' did not start. Give the path of ruledsl in the setting ruledsl.command.`);
  }
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

async function activate({ subscriptions }) {
  const watcher = workspace.createFileSystemWatcher("**/*.{rules,csv,tsv,txt,xlsx,xlsm,ods}");
  const restart = (change) => change.affectsConfiguration("ruledsl") && deactivate().then(() => start(watcher));
  subscriptions.push(watcher, workspace.onDidChangeConfiguration(restart));
  await start(watcher);
}

module.exports = { activate, deactivate };
