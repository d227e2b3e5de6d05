// Writes dist/: the bundled client, the grammar for colouring, and the licence of all that is in them.
const { readFileSync, readdirSync, writeFileSync } = require("node:fs");
const { buildSync } = require("esbuild");
const { grammar } = require("./highlighting.js");

const { metafile } = buildSync({
  entryPoints: ["extension.js"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
  metafile: true,
});
writeFileSync("dist/ruledsl.tmLanguage.json", JSON.stringify(grammar, null, 1));

const packages = Object.keys(metafile.inputs).map((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
const notices = ["../..", ...new Set(packages.filter(Boolean))].map((folder) => {
  const licence = readdirSync(folder).find((name) => /^licen[sc]e/i.test(name));
  return `${folder.split("node_modules/")[1] ?? "ruledsl"}\n\n${readFileSync(`${folder}/${licence}`, "utf8").trim()}\n`;
});
writeFileSync("dist/LICENSE.txt", notices.join(`\n${"-".repeat(80)}\n\n`));
