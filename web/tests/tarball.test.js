/** The manual's examples, run on the tarball as a user installs it. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";

import { build } from "vite";

import { serve } from "./browser.js";
import { JUG, built, emptyFolder, inRepository } from "./inputs.js";

const folder = emptyFolder();

function examples(page) {
  return [...readFileSync(inRepository(page), "utf8").matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code).join("");
}

before(() => {
  const write = (name, text) => writeFileSync(join(folder, name), text);
  write("package.json", '{ "type": "module" }');
  const packages = [built("PLANISH_TARBALL"), inRepository("web/node_modules/three")];
  execFileSync("npm", ["install", "--offline", "--ignore-scripts", "--no-audit", ...packages], { cwd: folder });
  const jug = `const bytes = new TextEncoder().encode(${JSON.stringify(readFileSync(JUG, "utf8"))});\n`;
  write("readme.js", `${jug}${examples("README.md")}export { smooth };`);
  write("manual.js", `${examples("docs/javascript.md")}export { fine, model };`);
  write(
    "main.js",
    `const { smooth } = await import("./readme.js");
     const { fine, model } = await import("./manual.js");
     globalThis.counts = [smooth.triangleCount, fine.faceCount, model.faceCount];
     console.log(JSON.stringify(globalThis.counts));`,
  );
  write("index.html", '<link rel="icon" href="data:,"><script type="module" src="./main.js"></script>');
});

function check([budget, ...levels]) {
  assert.ok(budget > 15_000 && budget <= 20_000, `${budget}`);
  assert.deepEqual(levels, [6 * 4 ** 3, 2 * 6 * 4 ** 2]);
}

test("the examples run in Node", () => {
  const lines = String(execFileSync(process.execPath, ["main.js"], { cwd: folder }));
  check(JSON.parse(lines.trim().split("\n").at(-1)));
});

test("the examples run in a Vite build", async (context) => {
  await build({ root: folder, configFile: false, logLevel: "error" });
  const site = await serve(join(folder, "dist"));
  context.after(() => site.close());
  const { page, faults } = await site.open();
  check(await (await page.waitForFunction(() => globalThis.counts)).jsonValue());
  assert.deepEqual(faults, []);
});
