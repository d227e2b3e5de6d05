// Bundles CodeMirror, with the licence of every package that ends up in the bundle. Run: npm ci && npm run build
import { readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const vendor = "../ruledsl/web/static/vendor";

const { metafile } = await build({
  entryPoints: ["codemirror.js"],
  outfile: `${vendor}/codemirror.js`,
  banner: { js: "// CodeMirror, bundled by frontend/build.js. Do not edit. Licences are in LICENSES.txt." },
  bundle: true,
  format: "esm",
  minify: true,
  target: "es2022",
  metafile: true,
});

const folders = Object.keys(metafile.inputs).map((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
const notices = [];
for (const folder of [...new Set(folders)].filter(Boolean).sort()) {
  const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  const text = await readFile(`${folder}/LICENSE`, "utf8");
  notices.push(`${name} ${version} (${license})\n\n${text.trim()}\n`);
}
await writeFile(`${vendor}/LICENSES.txt`, notices.join(`\n${"-".repeat(80)}\n\n`));
