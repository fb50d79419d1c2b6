// Starts `isakit lsp` for .isa files.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async (context) => {
  const settings = vscode.workspace.getConfiguration("isakit");
  const server = { command: settings.get("path"), args: ["lsp", ...settings.get("arguments")] };
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.{isa,td}");
  context.subscriptions.push(watcher);
  client = new LanguageClient("isakit", "isakit", server, {
    // Saving a golden file verifies the definitions beside it.
    documentSelector: [{ language: "isakit" }, { scheme: "file", pattern: "**/*.golden" }],
    synchronize: { fileEvents: watcher },
  });
  await client.start();
};

exports.deactivate = () => client?.stop();
