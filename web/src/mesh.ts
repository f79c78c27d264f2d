/** Meshes: from arrays and files, smoothed, and back. */

import { type Numbers, bytes, floats, indices } from "./arrays.js";
import { Held } from "./held.js";
import { type Journal, type Warning, misuse } from "./messages.js";
import { type Given, type ModuleName, instance, load } from "./module.js";
import { type Caging, type Mending, type Reading, type Smoothing, type Writing, named, smoothing } from "./options.js";

export interface MeshArrays {
  /** Three numbers for each vertex. */
  positions: Numbers;
  /** How many corners each face has, or one number for all. */
  faceSizes: Numbers | number;
  /** The vertex at each corner, face after face. The front is the counter-clockwise side. */
  indices: Numbers;
  /** The two ends of each sharp edge. */
  creases?: Numbers;
  /** For how many levels they stay sharp: one number, or one for each. The default, 10, is for ever. */
  sharpness?: Numbers | number;
  /** The vertices that hold their places. */
  corners?: Numbers;
  cornerSharpness?: Numbers | number;
  /** The faces that shape their neighbours but are left out. */
  holes?: Numbers;
  /** Two numbers for each vertex, or for any number of places with `uvIndices`. */
  uvs?: Numbers;
  /** Like `indices`, but into `uvs`. */
  uvIndices?: Numbers;
  normals?: Numbers;
  normalIndices?: Numbers;
  /** Three numbers for each vertex: sRGB from 0 to 1. */
  colors?: Numbers;
}

const CONVERSIONS = new Map<string, typeof floats | typeof indices>(
  Object.entries({
    positions: floats,
    faceSizes: indices,
    indices,
    creases: indices,
    sharpness: floats,
    corners: indices,
    cornerSharpness: floats,
    holes: indices,
    uvs: floats,
    uvIndices: indices,
    normals: floats,
    normalIndices: indices,
    colors: floats,
  }),
);

function checked(arrays: MeshArrays): Given {
  if (arrays?.positions === undefined) throw misuse("a mesh needs positions, faceSizes and indices");
  const entries = Object.entries(arrays) as [string, Numbers | number | undefined][];
  return entries.map(([name, array]) => {
    const convert = CONVERSIONS.get(name);
    if (!convert) throw misuse(`a mesh has no array ${name}; there are: ${[...CONVERSIONS.keys()].join(", ")}`);
    return [name, array === undefined ? undefined : convert(name, array)];
  });
}

/** A mesh as a GPU wants it: triangles, with one index for all of a vertex's attributes. */
export interface Buffers {
  /** The mesh's own come first, and one is repeated only where its corners differ. With no repeats, it is the mesh's own array. */
  positions: Float32Array;
  triangles: Uint32Array;
  normals?: Float32Array;
  uvs?: Float32Array;
  colors?: Float32Array;
  /** The mesh's vertex that each came from. */
  sources: Uint32Array;
}

export interface Written extends Journal {
  /** The file, or with several budgets the first. */
  bytes: Uint8Array<ArrayBuffer>;
  /** It, and all that belongs beside it, by name: an MTL file, textures, further levels of detail. */
  files: Map<string, Uint8Array<ArrayBuffer>>;
}

export interface Cage {
  /** With its scheme and creases, so `mesh.subdivide({ level: levels, limit })` gives the dense mesh. */
  mesh: Mesh;
  /** 0 for a cage that was fitted. */
  levels: number;
  scheme: string;
  limit: boolean;
  maxDistance: number;
  meanDistance: number;
  rmsDistance: number;
}

/**
 * Polygons, with their creases, UVs, materials and whatever else their file had.
 *
 * Its arrays are copies, which are made when they are first wanted. They have all its instances, in the file's own
 * space and unit.
 */
export class Mesh implements Journal {
  readonly vertexCount: number;
  readonly faceCount: number;
  readonly triangleCount: number;
  /** The axis that is up, if its file says. */
  readonly up?: `${"+" | "-"}${"X" | "Y" | "Z"}`;
  /** Its unit, if its file says. */
  readonly metersPerUnit?: number;
  readonly clips: { name: string; seconds: number }[];
  readonly warnings: Warning[];
  readonly notes: string[];

  /** @internal */
  readonly held: Held;
  readonly #arrays = new Map<string, unknown>();

  /** Copies some arrays. */
  constructor(arrays: MeshArrays, options?: Mending);
  /** @internal */
  constructor(held: Held);
  constructor(source: MeshArrays | Held, options: Mending = {}) {
    this.held = source instanceof Held ? source : new Held("mesh", [...checked(source), ...named(options)]);
    const { answer } = this.held;
    this.vertexCount = answer.number("vertexCount");
    this.faceCount = answer.number("faceCount");
    this.triangleCount = answer.number("triangleCount");
    this.up = answer.text("up") as Mesh["up"];
    this.metersPerUnit = answer.number("metersPerUnit") || undefined;
    const seconds = answer.texts("seconds");
    this.clips = answer.texts("clip").map((name, number) => ({ name, seconds: Number(seconds[number]) }));
    ({ warnings: this.warnings, notes: this.notes } = answer.journal());
  }

  /** The mesh at a level, to a tolerance, or to a budget of triangles. With none of the three, it is level 1. */
  subdivide(options: number | Smoothing = {}): Mesh {
    return new Mesh(new Held("subdivide", smoothing(options), this.held));
  }

  /** Three numbers for each vertex, from the `origin`. */
  get positions(): Float32Array {
    return this.#array("positions", Float32Array);
  }

  /** It is zero, but for a model so far from zero that 32-bit numbers would lose its detail. */
  get origin(): Float64Array {
    return this.#array("origin", Float64Array);
  }

  get faceSizes(): Uint32Array {
    return this.#array("faceSizes", Uint32Array);
  }

  get indices(): Uint32Array {
    return this.#array("indices", Uint32Array);
  }

  /** The faces cut into triangles, in order. */
  get triangles(): Uint32Array {
    return this.#array("triangles", Uint32Array);
  }

  /** The two ends of each edge. */
  get edges(): Uint32Array {
    return this.#array("edges", Uint32Array);
  }

  /** The two ends of each edge that is still sharp. */
  get creases(): Uint32Array {
    return this.#array("creases", Uint32Array);
  }

  get sharpness(): Float32Array {
    return this.#array("sharpness", Float32Array);
  }

  /** Triangles with normals, and with UVs and colours if it has those. */
  buffers(): Buffers {
    const answer = this.held.ask("array", [["array", "buffers"]]);
    const sources = new Uint32Array(answer.take("sources"));
    const optional = (name: string): Float32Array | undefined => {
      const array = answer.take(name);
      return array.byteLength > 0 ? new Float32Array(array) : undefined;
    };
    return {
      positions: sources.length === this.vertexCount ? this.positions : gathered(this.positions, sources),
      triangles: new Uint32Array(answer.take("triangles")),
      normals: optional("normals"),
      uvs: optional("uvs"),
      colors: optional("colors"),
      sources,
    };
  }

  /** Smooths it as the options say, and gives it as a file in the format that the name's ending names. */
  async write(name: string, options: Writing = {}): Promise<Written> {
    const given: Given = [["name", name], ...named(options)];
    const needed = await moduleFor(options.format ? `.x.${options.format}` : name);
    await load(needed === "all" ? "all" : "common");
    const answer = this.held.ask("write", given);
    const files = new Map(answer.texts("path").map((path) => [path, new Uint8Array(answer.take("bytes"))]));
    return { bytes: [...files.values()][0], files, ...answer.journal() };
  }

  /** The coarsest cage that it is a subdivision of. With `faces` or `tolerance`, a Loop cage that is fitted to it. */
  async cage(options: Caging = {}): Promise<Cage> {
    await load("common");
    const held = new Held("cage", named(options), this.held);
    const { answer } = held;
    return {
      mesh: new Mesh(held),
      levels: answer.number("levels"),
      scheme: answer.texts("scheme").join(),
      limit: answer.text("limit") === "true",
      maxDistance: answer.number("maxDistance"),
      meanDistance: answer.number("meanDistance"),
      rmsDistance: answer.number("rmsDistance"),
    };
  }

  /** Lets go of its memory in the module now. That is never needed, and the mesh can still be used. */
  free(): void {
    this.held.free();
  }

  #array<T>(name: string, type: new (buffer: ArrayBuffer) => T): T {
    if (!this.#arrays.has(name)) {
      this.#arrays.set(name, new type(this.held.ask("array", [["array", name]]).take("array")));
    }
    return this.#arrays.get(name) as T;
  }
}

function gathered(positions: Float32Array, sources: Uint32Array): Float32Array {
  const all = new Float32Array(3 * sources.length);
  all.set(positions);
  for (let vertex = positions.length / 3; vertex < sources.length; vertex++) {
    all.copyWithin(3 * vertex, 3 * sources[vertex], 3 * sources[vertex] + 3);
  }
  return all;
}

async function moduleFor(name: string, content?: Uint8Array): Promise<ModuleName> {
  await load("core");
  const given: Given = [
    ["name", name],
    ["bytes", content],
  ];
  return instance().call("needs", given).text("module") as ModuleName;
}

export type Content = ArrayBuffer | ArrayBufferView | string;

/** The files that a model names, each by its path from the same folder as the model's name. */
export type Files = Record<string, Content> | Map<string, Content>;

/** Reads a file of any format. Its reader is loaded when it is first needed. */
export async function read(content: Content, name: string, options: Reading & { files?: Files } = {}): Promise<Mesh> {
  if (typeof name !== "string") throw misuse('read needs the name of the file, such as "car.obj"');
  const { files = {}, ...reading } = options;
  const model = bytes("the file", content);
  const given: Given = [["name", name], ...named(reading)];
  for (const [path, other] of files instanceof Map ? files : Object.entries(files)) {
    given.push(["path", path], ["bytes", bytes(path, other)]);
  }
  given.push(["path", name], ["bytes", model]);
  await load(await moduleFor(name));
  await load(await moduleFor(name, model));
  if (reading.creases) await load(await moduleFor(reading.creases));
  return new Mesh(new Held("read", given));
}

/** The endings of the files that can be read, such as `obj`. */
export function endings(): string[] {
  return instance()
    .call("needs", [["name", ""]])
    .texts("endings")
    .join()
    .split(" ");
}
