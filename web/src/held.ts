/**
 * Meshes and plans in the module's memory, which the garbage collector cannot see.
 *
 * Each knows how it was made, so the module only keeps those that were used last, and any other is made again when it
 * is wanted. Whenever that happens, it keeps one more from then on. So it soon keeps all that a program uses, and no
 * more, whether or not they are freed. The same brings them back in a new module, or after a trap.
 */

import { type Answer, type Given, type Instance, instance } from "./module.js";

/** Past this, things are let go however lately they were used. */
const MOST_BYTES = 512e6;

let capacity = 4;

/** In the order of their last use. */
const kept = new Set<Held>();

export class Held {
  /** What making it answered. */
  readonly answer: Answer;
  #home: Instance | undefined;
  #id = 0;
  #bytes = 0;
  #wasCrowdedOut = false;

  constructor(
    private readonly call: string,
    private readonly given: Given,
    private readonly parent?: Held,
  ) {
    this.answer = this.#make();
  }

  /** Its number in the module that is running. */
  id(): number {
    if (this.#home !== instance()) {
      if (this.#wasCrowdedOut) capacity += 1;
      this.#make();
    }
    kept.delete(this);
    kept.add(this);
    return this.#id;
  }

  ask(call: string, given: Given): Answer {
    const id = this.id();
    return instance().call(call, [["id", id], ...given]);
  }

  free(): void {
    if (this.#home === instance()) this.#home.exports.forget(this.#id);
    this.#home = undefined;
    kept.delete(this);
  }

  #make(): Answer {
    const parentId = this.parent?.id();
    this.#makeRoom();
    const answer = instance().call(this.call, [["id", parentId], ...this.given]);
    this.#home = instance();
    this.#id = answer.number("id");
    this.#bytes = answer.number("size");
    this.#wasCrowdedOut = false;
    kept.add(this);
    return answer;
  }

  #makeRoom(): void {
    let bytes = 0;
    for (const other of kept) {
      if (other.#home === instance()) bytes += other.#bytes;
      else other.free();
    }
    for (const other of kept) {
      if (other === this.parent || (kept.size < capacity && bytes <= MOST_BYTES)) break;
      bytes -= other.#bytes;
      other.#wasCrowdedOut = kept.size >= capacity;
      other.free();
    }
  }
}
