/** What the tests read, and the native program that they compare with. */

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export function inRepository(path) {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const JUG = inRepository("assets/cages/jug.obj");

export function caseFile(name) {
  return inRepository(`crates/viewer/tests/cases/${name}`);
}

/** A cube from -1 to 1. */
export const CUBE = {
  positions: [-1, 1].flatMap((x) => [-1, 1].flatMap((y) => [-1, 1].flatMap((z) => [x, y, z]))),
  faceSizes: 4,
  indices: [0, 1, 3, 2, 4, 6, 7, 5, 0, 4, 5, 1, 2, 3, 7, 6, 0, 2, 6, 4, 1, 5, 7, 3],
};

/** An empty folder outside the repository, which goes when the process ends. */
export function emptyFolder() {
  const folder = mkdtempSync(join(tmpdir(), "planish-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/** One of the paths that `cargo xtask web --test` gives. */
export function built(name) {
  if (!process.env[name]) throw new Error(`${name} is not set; run these tests with cargo xtask web --test`);
  return process.env[name];
}

/** The file that the native program makes of another. */
export function nativeFile(file, name, flags) {
  const output = join(emptyFolder(), name);
  const words = ["subdivide", file, "-o", output, ...flags.split(" ").filter(Boolean)];
  execFileSync(built("PLANISH"), words, { stdio: "pipe" });
  return readFileSync(output);
}

export function greatestDifference(found, expected) {
  if (found.length !== expected.length) return Infinity;
  return Array.from(found).reduce((most, value, place) => Math.max(most, Math.abs(value - expected[place])), 0);
}
