// The extension's own part, with stand-ins for VS Code and for the client library.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { test } = require("node:test");
const { runInNewContext } = require("node:vm");

async function activate({ setting = "", venv = false, starts = true }) {
  const seen = {};
  const modules = {
    "node:fs": { existsSync: () => venv },
    vscode: {
      window: { showErrorMessage: (message) => (seen.error = message) },
      workspace: {
        workspaceFolders: [{ uri: { fsPath: "games" } }],
        getConfiguration: () => ({ get: () => setting }),
        createFileSystemWatcher() {},
        onDidChangeConfiguration() {},
      },
    },
    "vscode-languageclient/node": {
      LanguageClient: function (id, name, { command, args }) {
        seen.command = [command, ...args].join(" ");
        this.start = async () => assert.ok(starts);
      },
    },
  };
  const context = { module: {}, process: { platform: "linux" }, require: (name) => modules[name] ?? require(name) };
  runInNewContext(readFileSync(join(__dirname, "../extension.js"), "utf8"), context);
  await context.module.exports.activate({ subscriptions: [] });
  return seen;
}

test("the setting comes first, then the folder's .venv, then the PATH", async () => {
  assert.deepEqual(await activate({ setting: "mine", venv: true }), { command: "mine lsp" });
  assert.deepEqual(await activate({ venv: true }), { command: `${join("games", ".venv", "bin", "ruledsl")} lsp` });
  assert.deepEqual(await activate({}), { command: "ruledsl lsp" });
});

test("a server that does not start is reported with the setting to change", async () => {
  assert.match((await activate({ starts: false })).error, /ruledsl\.command/);
});
