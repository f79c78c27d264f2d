/** Loads the WebAssembly, and calls it. `crates/wasm` is the other half. */

import { type Journal, PlanishError, misuse } from "./messages.js";

/** Each has all that the one before it has. */
const MODULES = {
  core: () => new URL("./core.wasm", import.meta.url),
  obj: () => new URL("./obj.wasm", import.meta.url),
  common: () => new URL("./common.wasm", import.meta.url),
  all: () => new URL("./all.wasm", import.meta.url),
};

export type ModuleName = keyof typeof MODULES;

/** Named arrays. Text and numbers go as UTF-8, and what is undefined is left out. */
export type Given = [name: string, value: ArrayBufferView | string | number | boolean | undefined][];

interface Exports {
  memory: WebAssembly.Memory;
  give(length: number): number;
  call(): void;
  answer_count(): number;
  answer_start(number: number): number;
  answer_length(number: number): number;
  forget_answer(): void;
  forget(id: number): void;
  plan_input(id: number, width: number): number;
  apply(id: number): number;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** The named arrays that a call gave. A name may come several times. */
export class Answer {
  readonly #arrays = new Map<string, ArrayBuffer[]>();

  add(name: string, array: ArrayBuffer): void {
    this.#arrays.set(name, this.all(name));
    this.all(name).push(array);
  }

  all(name: string): ArrayBuffer[] {
    return this.#arrays.get(name) ?? [];
  }

  /** Removes the first of a name. */
  take(name: string): ArrayBuffer {
    return this.all(name).shift() ?? new ArrayBuffer(0);
  }

  texts(name: string): string[] {
    return this.all(name).map((array) => decoder.decode(array));
  }

  text(name: string): string | undefined {
    return this.texts(name)[0];
  }

  number(name: string): number {
    return Number(this.text(name));
  }

  journal(): Journal {
    const codes = this.texts("warningCode");
    const warnings = this.texts("warning").map((message, number) => ({ code: codes[number], message }));
    return { warnings, notes: this.texts("note") };
  }

  failure(): PlanishError | undefined {
    const code = this.text("errorCode");
    return code === undefined ? undefined : new PlanishError(code, this.texts("error").join());
  }
}

/** A module that is running, with its memory. */
export class Instance {
  readonly exports: Exports;

  constructor(
    readonly name: ModuleName,
    readonly compiled: WebAssembly.Module,
    instance: WebAssembly.Instance,
  ) {
    this.exports = instance.exports as unknown as Exports;
  }

  /** Throws the answer if that is an error. */
  call(call: string, given: Given): Answer {
    for (const [name, value] of [["call", call], ...given] as Given) {
      if (value === undefined) continue;
      this.#give(encoder.encode(name));
      this.#give(ArrayBuffer.isView(value) ? value : encoder.encode(String(value)));
    }
    try {
      this.exports.call();
    } catch (trap) {
      throw this.restart(trap, call === "read");
    }
    const answer = this.answer();
    const failure = answer.failure();
    if (failure) throw failure;
    return answer;
  }

  /** Copies the last answer out. An address comes as a signed number, so `>>> 0` makes it whole. */
  answer(): Answer {
    const { exports } = this;
    const array = (number: number): ArrayBuffer => {
      const start = exports.answer_start(number) >>> 0;
      return new Uint8Array(exports.memory.buffer, start, exports.answer_length(number) >>> 0).slice().buffer;
    };
    const answer = new Answer();
    for (let number = 0; number < exports.answer_count(); number += 2) {
      answer.add(decoder.decode(array(number)), array(number + 1));
    }
    exports.forget_answer();
    return answer;
  }

  /**
   * Replaces an instance that has trapped, and gives the error. Our own faults leave an answer. Other people's parsers
   * leave none: a trap is how they refuse some damaged files.
   */
  restart(trap: unknown, wasReading: boolean): PlanishError {
    current = new Instance(this.name, this.compiled, new WebAssembly.Instance(this.compiled));
    let failure: PlanishError | undefined;
    try {
      failure = this.answer().failure();
    } catch {
      // Its stack is used up, so it cannot even be asked.
    }
    const [code, message] = wasReading
      ? [
          "malformed",
          "this file cannot be read: it is cut off, nests too deep, or has something that our parser does not know",
        ]
      : ["too-large", "there is not enough memory for this"];
    return failure ?? new PlanishError(code, message, { cause: trap });
  }

  #give(array: ArrayBufferView): void {
    const start = this.exports.give(Math.min(array.byteLength, 2 ** 31)) >>> 0;
    if (start === 0) throw new PlanishError("too-large", "there is not enough memory for the arrays that were given");
    new Uint8Array(this.exports.memory.buffer).set(
      new Uint8Array(array.buffer, array.byteOffset, array.byteLength),
      start,
    );
  }
}

let current: Instance | undefined;
const compiling = new Map<ModuleName, Promise<WebAssembly.Module>>();

/** The largest module that has been loaded. All calls go to it. */
export function instance(): Instance {
  if (!current) throw misuse("await init() first");
  return current;
}

interface NodeProcess {
  getBuiltinModule(name: "node:fs/promises"): { readFile(url: URL): Promise<BufferSource> };
}

async function compile(url: URL): Promise<WebAssembly.Module> {
  const { process } = globalThis as { process?: NodeProcess };
  if (process && url.protocol === "file:") {
    return WebAssembly.compile(await process.getBuiltinModule("node:fs/promises").readFile(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new PlanishError("io", `cannot load ${url.href}: ${response.status} ${response.statusText}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

function isLoaded(name: ModuleName): boolean {
  const order = Object.keys(MODULES);
  return current !== undefined && order.indexOf(current.name) >= order.indexOf(name);
}

/** Loads a module, unless it or a larger one is running. */
export async function load(name: ModuleName, source?: BufferSource): Promise<void> {
  if (isLoaded(name)) return;
  const pending = compiling.get(name) ?? (source ? WebAssembly.compile(source) : compile(MODULES[name]()));
  compiling.set(name, pending);
  const compiled = await pending.finally(() => compiling.delete(name));
  const started = await WebAssembly.instantiate(compiled);
  if (!isLoaded(name)) current = new Instance(name, compiled, started);
}
