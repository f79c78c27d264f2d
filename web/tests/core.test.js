import assert from "node:assert/strict";
import { before, test } from "node:test";

import { Mesh, Plan, PlanishError, init, memoryBytes } from "planish";

import { CUBE, greatestDifference } from "./inputs.js";

before(() => init());

test("a cube's corners move to five ninths, and to a half at the limit", () => {
  const corners = (options) => new Mesh(CUBE).subdivide(options).positions.slice(0, 24);
  const scaled = (factor) => CUBE.positions.map((value) => factor * value);
  assert.ok(greatestDifference(corners(1), scaled(5 / 9)) < 1e-6);
  assert.ok(greatestDifference(corners({ level: 2, limit: true }), scaled(1 / 2)) < 1e-6);
  assert.ok(greatestDifference(corners({ tolerance: 0.01 }), scaled(1 / 2)) < 1e-6);
});

test("a level has Euler's counts, and a budget is nearly spent", () => {
  const fine = new Mesh(CUBE).subdivide(3);
  assert.deepEqual([fine.vertexCount, fine.edges.length / 2, fine.faceCount], [386, 768, 384]);
  assert.ok(fine.triangles instanceof Uint32Array && fine.triangles.length === 3 * 768);
  const { triangleCount } = new Mesh(CUBE).subdivide({ triangles: 2000 });
  assert.ok(triangleCount > 1500 && triangleCount <= 2000, `${triangleCount}`);
});

test("a crease round a side keeps it flat, and splits its normals", () => {
  const fine = new Mesh({ ...CUBE, creases: [0, 1, 1, 3, 3, 2, 2, 0] }).subdivide(2);
  const { positions, normals, sources } = fine.buffers();
  assert.equal(sources.length, fine.vertexCount + 16);
  const flat = [...sources.keys()].filter((vertex) => normals[3 * vertex] < -0.999999);
  assert.deepEqual(
    flat.map((vertex) => positions[3 * vertex]),
    Array(25).fill(-1),
  );
});

test("UVs that are a flat square's own coordinates stay so", () => {
  const square = { positions: [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0], faceSizes: 4, indices: [0, 1, 2, 3] };
  const cage = new Mesh({ ...square, uvs: [0, 0, 1, 0, 1, 1, 0, 1] });
  const { positions, uvs } = cage.subdivide({ level: 3, boundary: "edge-and-corner" }).buffers();
  const flat = positions.filter((_, place) => place % 3 < 2);
  assert.ok(greatestDifference(uvs, flat) < 1e-6);
});

test("a plan gives what subdividing the moved cage gives, in the array that it is handed", () => {
  const plan = new Plan(new Mesh(CUBE), 3);
  const moved = Float32Array.from(CUBE.positions, (value, place) => value + Math.sin(place));
  const out = new Float32Array(3 * plan.vertexCount);
  assert.equal(plan.apply(moved, out), out);
  assert.deepEqual(out, new Mesh({ ...CUBE, positions: moved }).subdivide(3).positions);
  assert.ok(greatestDifference(plan.apply(Array(8 * 5).fill(2)), Array(386 * 5).fill(2)) < 1e-6);
});

test("bad input throws our code, and the module works afterwards", () => {
  const cube = new Mesh(CUBE);
  const cases = [
    [() => new Mesh({ ...CUBE, indices: [0, 1, 2, 99] }), "bad-mesh", /99/],
    [() => new Mesh({ ...CUBE, indices: [0, 1, 2, -1] }), "misuse", /-1/],
    [() => new Mesh({ ...CUBE, positions: [0, 1] }), "misuse", /multiple of 3/],
    [() => new Mesh({ ...CUBE, positions: [NaN, 0, 0] }), "misuse", /finite/],
    [() => new Mesh({ ...CUBE, faces: [] }), "misuse", /no array faces/],
    [() => new Mesh(), "misuse", /needs positions/],
    [() => cube.subdivide(-1), "misuse", /level/],
    [() => cube.subdivide(1.5), "misuse", /whole number/],
    [() => cube.subdivide({ levle: 2 }), "misuse", /no option levle/],
    [() => cube.subdivide({ level: 1, tolerance: 0.1 }), "misuse", /tolerance/],
    [() => cube.subdivide({ scheme: "loop" }), "not-triangles", /4 corners/],
    [() => cube.subdivide({ tolerance: 1e-9 }), "too-fine", /tolerance/],
    [() => new Plan(cube, 2).apply([1, 2, 3]), "misuse", /8 vertices/],
    [() => new Plan(cube, 2).apply(CUBE.positions, new Float32Array(3)), "misuse", /294/],
  ];
  for (const [call, code, message] of cases) {
    assert.throws(call, PlanishError);
    assert.throws(call, { code, message });
    assert.equal(cube.subdivide(1).faceCount, 24);
  }
});

test("work that would not fit is refused before it takes any memory", () => {
  const cube = new Mesh(CUBE);
  const bytes = memoryBytes();
  assert.throws(() => cube.subdivide(12), { code: "too-large", message: /level 11 fits/ });
  assert.throws(() => cube.subdivide({ level: 9, maxMemory: "10MB" }), { code: "too-large" });
  assert.throws(() => new Plan(cube, 13), { code: "too-large" });
  assert.ok(memoryBytes() < bytes + 10e6);
});

for (const frees of [true, false]) {
  test(`memory does not grow over a thousand calls, ${frees ? "with" : "without"} free`, () => {
    const work = () => {
      const cage = new Mesh(CUBE);
      const fine = cage.subdivide(5);
      const plan = new Plan(cage, 5);
      plan.apply(CUBE.positions, fine.positions);
      assert.throws(() => cage.subdivide(99));
      if (frees) for (const thing of [cage, fine, plan]) thing.free();
    };
    for (let call = 0; call < 20; call++) work();
    const bytes = memoryBytes();
    for (let call = 0; call < 1000; call++) work();
    assert.equal(memoryBytes(), bytes);
  });
}

test("a mesh that the module has let go of is still whole", () => {
  const sizes = Array.from({ length: 50 }, (_, number) => number + 1);
  const meshes = sizes.map((size) => new Mesh({ ...CUBE, positions: CUBE.positions.map((value) => 9 * size * value) }));
  const refined = meshes.map((mesh) => mesh.subdivide(1));
  refined[49].free();
  const corners = refined.map((mesh) => -mesh.positions[0] / 5);
  assert.ok(greatestDifference(corners, sizes) < 1e-4);
});
