/** Smooths polygon models by subdivision, in browsers, workers and Node. */

import { instance, load } from "./module.js";

export type { Numbers } from "./arrays.js";
export { Mesh, endings, read } from "./mesh.js";
export type { Buffers, Cage, Content, Files, MeshArrays, Written } from "./mesh.js";
export { PlanishError } from "./messages.js";
export type { Journal, Warning } from "./messages.js";
export type { Axis, Caging, Limits, Mending, Posing, Reading, Rules, Smoothing, Writing } from "./options.js";
export { Plan } from "./plan.js";

/** Loads the core. Where it cannot be fetched from beside the script, give the bytes of `planish/core.wasm`. */
export function init(core?: BufferSource): Promise<void> {
  return load("core", core);
}

/** How many bytes the module's memory has grown to. */
export function memoryBytes(): number {
  return instance().exports.memory.buffer.byteLength;
}
