/** Checks and copies the arrays that a caller gives. */

import { misuse } from "./messages.js";

/** A typed array, a list of numbers, or a list of such lists. */
export type Numbers = ArrayLike<number> | readonly (readonly number[])[];

function flat(name: string, given: Numbers | number): ArrayLike<number> {
  if (typeof given === "number") return [given];
  if (ArrayBuffer.isView(given) && typeof given[0] !== "bigint" && "length" in given) return given as ArrayLike<number>;
  const items: unknown[] | undefined = Array.isArray(given) ? given.flat() : undefined;
  if (items?.every((item) => typeof item === "number")) return items;
  throw misuse(`${name} must be an array of numbers`);
}

/** @internal */
export function floats(name: string, given: Numbers | number): Float32Array {
  const copy = new Float32Array(flat(name, given));
  if (!copy.every(Number.isFinite)) throw misuse(`${name} has a number that is not finite`);
  return copy;
}

/** @internal */
export function indices(name: string, given: Numbers | number): Uint32Array {
  const numbers = flat(name, given);
  const copy = new Uint32Array(numbers);
  const wrong = numbers instanceof Uint32Array ? -1 : copy.findIndex((index, place) => index !== numbers[place]);
  if (wrong >= 0) throw misuse(`${name} has ${numbers[wrong]}, and must have whole numbers, 0 or more`);
  return copy;
}

/** @internal */
export function bytes(name: string, given: ArrayBuffer | ArrayBufferView | string): Uint8Array {
  if (typeof given === "string") return new TextEncoder().encode(given);
  if (ArrayBuffer.isView(given)) return new Uint8Array(given.buffer, given.byteOffset, given.byteLength).slice();
  if (given instanceof ArrayBuffer) return new Uint8Array(given.slice(0));
  throw misuse(`${name} must be bytes or text`);
}
