/** Subdivision that is planned once, for a cage that moves. */

import { Held } from "./held.js";
import { Mesh } from "./mesh.js";
import { type Journal, type Warning, misuse } from "./messages.js";
import { type Instance, instance } from "./module.js";
import { type Rules, named } from "./options.js";

function failure(module: Instance): Error {
  return module.answer().failure() ?? misuse("this plan cannot be applied");
}

/** How to take one cage's faces to a level, for any values at its vertices. */
export class Plan implements Journal {
  readonly cageVertexCount: number;
  /** They are those of `cage.subdivide(level)`, in the same order. */
  readonly vertexCount: number;
  readonly warnings: Warning[];
  readonly notes: string[];

  readonly #held: Held;
  /** Views of the module's memory, which are kept for as long as they are right. */
  #input: Float32Array = new Float32Array();
  #output: Float32Array = new Float32Array();

  /** With `limit`, the values are moved onto the limit surface. */
  constructor(cage: Mesh, level: number, options: Omit<Rules, "interpolate"> & { limit?: boolean } = {}) {
    if (!(cage instanceof Mesh)) throw misuse("a plan needs a Mesh");
    this.#held = new Held("plan", [["level", level], ...named(options)], cage.held);
    const { answer } = this.#held;
    this.cageVertexCount = answer.number("cageVertexCount");
    this.vertexCount = answer.number("vertexCount");
    ({ warnings: this.warnings, notes: this.notes } = answer.journal());
  }

  /** Refines some numbers for each of the cage's vertices, such as three for a position. With `out`, it allocates no array. */
  apply(values: ArrayLike<number>, out?: Float32Array): Float32Array {
    const width = values?.length / this.cageVertexCount;
    if (!Number.isInteger(width) || width === 0) {
      throw misuse(`the values must be some numbers for each of ${this.cageVertexCount} vertices`);
    }
    const length = width * this.vertexCount;
    if (out !== undefined && !(out instanceof Float32Array && out.length === length)) {
      throw misuse(`out must be a Float32Array of ${length} numbers`);
    }
    const id = this.#held.id();
    const module = instance();
    this.#input = view(module, this.#input, module.exports.plan_input(id, width), values.length);
    this.#input.set(values);
    let start: number;
    try {
      start = module.exports.apply(id);
    } catch (trap) {
      throw module.restart(trap, false);
    }
    this.#output = view(module, this.#output, start, length);
    out ??= new Float32Array(length);
    out.set(this.#output);
    return out;
  }

  /** Lets go of its memory in the module now. That is never needed, and the plan can still be used. */
  free(): void {
    this.#held.free();
  }
}

/** Some numbers in a module's memory. An address of zero means that the module has refused. */
function view(module: Instance, old: Float32Array, address: number, length: number): Float32Array {
  if (address === 0) throw failure(module);
  const { buffer } = module.exports.memory;
  const start = address >>> 0;
  const isRight = old.buffer === buffer && old.byteOffset === start && old.length === length;
  return isRight ? old : new Float32Array(buffer, start, length);
}
