const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const SETTING = "bellcheck.command";
const LANGUAGES = ["latex", "tex", "markdown", "quarto", "rmd", "mdx"];
const documentSelector = LANGUAGES.flatMap((language) =>
  ["file", "untitled"].map((scheme) => ({ language, scheme })),
);
let client;

async function stop() {
  // A client that failed to start refuses to stop.
  if (client?.isRunning()) await client.stop();
}

async function start(outputChannel) {
  const command = workspace.getConfiguration().get(SETTING) || "bellcheck";
  const server = { command, args: ["server"] };
  client = new LanguageClient("bellcheck", server, { documentSelector, outputChannel });
  try {
    await client.start();
  } catch {
    const message = `Cannot start "${command} server". Set ${SETTING} to the full path of bellcheck.`;
    window.showErrorMessage(message, "Open Settings").then((chosen) => {
      if (chosen) commands.executeCommand("workbench.action.openSettings", SETTING);
    });
  }
}

exports.activate = (context) => {
  const output = window.createOutputChannel("bellcheck", { log: true });
  let started = start(output);
  const watcher = workspace.onDidChangeConfiguration((change) => {
    if (!change.affectsConfiguration(SETTING)) return;
    started = started
      .then(stop)
      .catch((error) => output.error(error))
      .then(() => start(output));
  });
  context.subscriptions.push(output, watcher);
  return started;
};

exports.deactivate = stop;
