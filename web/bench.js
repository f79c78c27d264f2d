/** Prints the milliseconds of one way to take an OBJ cage to a level, from arrays to arrays. `cargo xtask bench` runs it. */

import { readFileSync, readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { Mesh, Plan, init } from "planish";

const [way, file, levelText] = process.argv.slice(2);
const level = Number(levelText);

function rows(keyword) {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.filter((line) => line.startsWith(keyword)).map((line) => line.trim().split(" ").slice(1).map(Number));
}

function report(runs, work) {
  const times = Array.from({ length: runs }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  console.log("ms", times.sort((a, b) => a - b)[runs >> 1]);
}

if (way === "sizes") {
  const dist = new URL("dist/", import.meta.url);
  for (const name of readdirSync(dist).filter((name) => name.endsWith(".wasm"))) {
    console.log(name, gzipSync(readFileSync(new URL(name, dist)), { level: 9 }).length / 1000);
  }
} else {
  const points = rows("v ");
  const faces = rows("f ").map((face) => face.map((vertex) => vertex - 1));
  const arrays = {
    positions: new Float32Array(points.flat()),
    faceSizes: Uint32Array.from(faces, (face) => face.length),
    indices: new Uint32Array(faces.flat()),
  };
  await init();
  if (way === "level") {
    report(41, () => {
      const { positions, indices } = new Mesh(arrays).subdivide(level);
      return [positions, indices];
    });
  } else if (way === "moving") {
    const plan = new Plan(new Mesh(arrays), level);
    const out = plan.apply(arrays.positions);
    report(101, () => plan.apply(arrays.positions, out));
  } else if (way === "gl-catmull-clark") {
    const { default: catmullClark } = await import("gl-catmull-clark");
    report(1, () => catmullClark(points, faces, level, false));
  } else {
    const { BufferGeometry, Float32BufferAttribute } = await import("three");
    const { LoopSubdivision } = await import("three-subdivide/build/index.module.js");
    const geometry = new BufferGeometry().setIndex(Array.from(new Mesh(arrays).triangles));
    geometry.setAttribute("position", new Float32BufferAttribute(arrays.positions, 3));
    report(1, () => LoopSubdivision.modify(geometry, level, { split: false }));
  }
}
