const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["latex", "tex", "markdown", "quarto", "rmd", "mdx"];
let client;

exports.activate = () => {
  const command = workspace.getConfiguration("bellcheck").get("command");
  const documentSelector = LANGUAGES.flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  client = new LanguageClient("bellcheck", { command, args: ["server"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
