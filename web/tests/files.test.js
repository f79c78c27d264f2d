import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";

import { Mesh, init, memoryBytes, read } from "planish";

import { CUBE, JUG, caseFile, greatestDifference, inRepository, nativeFile } from "./inputs.js";

function open(file, options) {
  return read(readFileSync(file), basename(file), options);
}

const SAME_BYTES = [
  [JUG, "out.obj", { level: 3 }, "-l 3"],
  [JUG, "out.ply", { level: 2, limit: true, weight: "area" }, "-l 2 --limit --weight area"],
  [JUG, "out.stl", { tolerance: 0.05, fit: 80 }, "--tolerance 0.05 --fit 80"],
  [JUG, "out.usda", { level: 1, sharpenAngle: 40, sharpness: 2 }, "-l 1 --sharpen-angle 40 --sharpness 2"],
  [caseFile("86-touching-corner.stl"), "out.stl", { level: 1 }, "-l 1"],
  [caseFile("s12-smoothing-groups.fbx"), "out.stl", { level: 2 }, "-l 2"],
];

for (const [file, name, options, flags] of SAME_BYTES) {
  test(`${basename(file)} to ${name} with ${flags} has the native program's bytes`, async () => {
    const { bytes } = await (await open(file)).write(name, options);
    assert.ok(nativeFile(file, name, flags).equals(bytes));
  });
}

/** Sines and the like come from another library here, so their last bits may differ. */
const SAME_SHAPES = [
  [JUG, "out.glb", { triangles: 5000 }, "--triangles 5000"],
  [JUG, "out.3mf", { level: 1 }, "-l 1"],
  [caseFile("93-arm.usda"), "out.glb", { level: 1, compress: true }, "-l 1 --compress"],
  [caseFile("93-arm-draco.glb"), "out.usdz", { level: 1 }, "-l 1"],
  [caseFile("93-arm-meshopt.glb"), "out.usdc", { triangles: 200 }, "--triangles 200"],
];

for (const [file, name, options, flags] of SAME_SHAPES) {
  test(`${basename(file)} to ${name} with ${flags} is the native program's model`, async () => {
    const ours = await read((await (await open(file)).write(name, options)).bytes, name);
    const native = await read(nativeFile(file, name, flags), name);
    assert.deepEqual([ours.indices, ours.clips], [native.indices, native.clips]);
    assert.ok(greatestDifference(ours.positions, native.positions) < 1e-5);
  });
}

test("STEP has the native program's faces", async () => {
  const faces = (bytes) =>
    Buffer.from(bytes)
      .toString()
      .match(/ADVANCED_FACE/g).length;
  assert.equal(faces((await (await open(JUG)).write("jug.step")).bytes), faces(nativeFile(JUG, "jug.step", "")));
});

test("a dense mesh gives its cage back", async () => {
  const { mesh, levels, maxDistance } = await new Mesh(CUBE).subdivide(3).cage();
  assert.deepEqual([levels, mesh.faceCount], [3, 6]);
  assert.ok(maxDistance < 1e-5 && greatestDifference(mesh.positions.map(Math.abs), Array(24).fill(1)) < 1e-5);
});

test("a model's materials and textures come from its files, and go out beside it", async () => {
  const image = readFileSync(inRepository("docs/images/lines.png"));
  const files = { "a.mtl": "newmtl paint\r\nmap_Kd Maps\\WOOD.png\r\n", "maps/wood.png": image };
  const text = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n";
  const mesh = await read(text, "a.obj", { files });
  assert.deepEqual(mesh.warnings, []);
  assert.ok(Buffer.from((await mesh.write("b.glb")).bytes).includes(image));
  assert.deepEqual([...(await mesh.write("b.obj")).files.keys()].sort(), ["b.mtl", "b.obj", "maps/wood.png"]);
  assert.equal((await read(text, "a.obj")).warnings[0].code, "missing-library");
});

test("a damaged file of any format is an error, and what was open still works", async () => {
  const jug = await open(JUG);
  await assert.rejects(read("v 0 0 0\nf 1 1 4\n", "a.obj"), { code: "bad-index", message: /a\.obj:2:/ });
  for (const name of ["93-arm.glb", "93-arm.usda", "s21-udim-in-package.usdz", "s12-smoothing-groups.fbx"]) {
    const bytes = readFileSync(caseFile(name));
    await assert.rejects(read(bytes.subarray(0, bytes.length >> 2), name), { name: "PlanishError" }, name);
  }
  const nested = `#usda 1.0\ndef "a" { float b = ${"[".repeat(200_000)} }`;
  await assert.rejects(read(nested, "deep.usda"), { name: "PlanishError" });
  assert.equal(jug.subdivide(2).faceCount, 4 * jug.subdivide(1).faceCount);
});

test("memory does not grow as files are read and written", async () => {
  await init();
  const work = async () => (await open(caseFile("88-door.glb"))).write("out.obj", { level: 1 });
  for (let call = 0; call < 50; call++) await work();
  const bytes = memoryBytes();
  for (let call = 0; call < 1000; call++) await work();
  assert.equal(memoryBytes(), bytes);
});

test("a module is loaded only when a file needs it", () => {
  const script = `
    import files from "node:fs/promises";
    import { Mesh, init, read } from "planish";
    const { readFile } = files;
    files.readFile = (url) => (console.log(url.href.split("/").pop()), readFile(url));
    await init();
    new Mesh(${JSON.stringify(CUBE)}).subdivide({ triangles: 500 }).buffers();
    console.log("OBJ");
    const mesh = await read("v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nf 1 2 3", "a.obj");
    console.log("GLB");
    await mesh.write("a.glb");
    console.log("USD");
    await mesh.write("a.usda");`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: inRepository("web") });
  assert.equal(String(printed).trim().split("\n").join(" "), "core.wasm OBJ obj.wasm GLB common.wasm USD all.wasm");
});
