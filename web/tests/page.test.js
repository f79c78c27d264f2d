import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";

import validator from "gltf-validator";

import { serve } from "./browser.js";
import { built, caseFile } from "./inputs.js";

let site;
before(async () => (site = await serve(built("PLANISH_SITE"))));
after(() => site.close());

async function drop(page, name, bytes) {
  await page.evaluate(
    ([name, numbers]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(numbers)], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, [...Buffer.from(bytes)]],
  );
}

async function settled(page) {
  await page.locator("#stage[aria-busy=false]").waitFor();
  return page.textContent("#error");
}

async function triangles(page, side) {
  return Number((await page.textContent(side)).match(/([\d,]+) triangles/)[1].replaceAll(",", ""));
}

test("a dropped GLB is smoothed, plays, and downloads as a valid file with its rig", async () => {
  const { page, faults } = await site.open();
  assert.equal(await settled(page), "");
  assert.equal(await page.textContent("#name"), "jug.obj");

  await drop(page, "arm.glb", readFileSync(caseFile("93-arm.glb")));
  await page.locator("#clips").waitFor();
  await page.fill("[type=number][name=triangles]", "5000");
  await page.keyboard.press("Tab");
  assert.equal(await settled(page), "");
  const count = await triangles(page, "#after");
  assert.ok(count > (await triangles(page, "#before")) && count <= 5000, `${count}`);

  const pictures = new Set();
  const look = async () => pictures.add((await page.locator("canvas").screenshot()).toString("base64"));
  for (const mode of ["Wire", "Hidden lines", "Solid"]) await page.getByLabel(mode).check().then(look);
  await page.click("#play");
  await page.waitForTimeout(300);
  await page.click("#play").then(look);
  assert.equal(pictures.size, 4);

  const [download] = await Promise.all([page.waitForEvent("download"), page.click("button[value=glb]")]);
  assert.equal(download.suggestedFilename(), "arm-smooth.glb");
  const { issues, info } = await validator.validateBytes(new Uint8Array(readFileSync(await download.path())));
  assert.equal(issues.numErrors, 0, JSON.stringify(issues.messages));
  assert.deepEqual([info.totalTriangleCount, info.hasSkins, info.animationCount > 0], [count, true, true]);
  assert.deepEqual(faults, []);
  await page.close();
});

test("on a phone it fits, works by keyboard, keeps names as text, and outlives errors and cancelling", async () => {
  const { page, faults } = await site.open({ width: 360, height: 740 });
  await settled(page);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

  const level = page.locator("[type=number][name=level]");
  await level.fill("8");
  await level.press("Tab");
  await page.keyboard.press("Escape");
  await settled(page);
  assert.equal(await page.textContent("#status"), "Cancelled.");
  await level.fill("1");
  await level.press("Tab");
  assert.equal(await settled(page), "");

  for (const [format, start] of [
    ["stl", "Binary STL"],
    ["usdz", "PK"],
    ["step", "ISO-10303-21"],
    ["obj", "v "],
  ]) {
    const pressed = page.locator(`button[value=${format}]`).press("Enter");
    const [download] = await Promise.all([page.waitForEvent("download"), pressed]);
    assert.ok(readFileSync(await download.path(), "latin1").startsWith(start), format);
  }

  const markup = "<img src=x onerror=alert(1)>";
  await drop(page, `${markup}.obj`, `v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl ${markup}\nmtllib ${markup}\nf 1 2 3\n`);
  await page.locator("#messages .warning").first().waitFor();
  assert.ok((await page.textContent("#messages")).includes(markup));
  assert.equal(await page.locator("img").count(), 0);
  await drop(page, "bad.obj", "f 1 2 3\n");
  await page.locator("#error", { hasText: "bad.obj:1:" }).waitFor();
  assert.deepEqual(faults, []);
  await page.close();
});
