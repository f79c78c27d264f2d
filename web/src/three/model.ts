/** One model of a scene: its geometries go to the module as one mesh, and are cut apart again afterwards. */

import { BufferAttribute, BufferGeometry, type Mesh, type TypedArray, Uint16BufferAttribute } from "three";

import type { Answer, Given } from "../module.js";
import { type Channel, attributeOf, channelsOf, isPerInstance, numbersOf, picked } from "./channels.js";
import { type Copy, places } from "./scene.js";

/** A run of one geometry's corners that have one material. */
interface Part {
  geometry: BufferGeometry;
  start: number;
  end: number;
  materialIndex?: number;
}

/** The arrays of a smooth model. */
interface Smooth {
  positions: Float32Array;
  normals: Float32Array;
  /** For each channel. */
  values: Float32Array[];
  /** For each morph target. */
  morphNormals: Float32Array[];
  skin?: { joints: Uint32Array; weights: Float32Array };
}

function partsOf(geometry: BufferGeometry): Part[] {
  const { index, attributes, drawRange, groups } = geometry;
  const last = Math.min((index ?? attributes.position).count, drawRange.start + drawRange.count);
  return (groups.length > 0 ? groups : [{ start: 0, count: Infinity, materialIndex: undefined }]).map((group) => {
    const start = Math.max(group.start, drawRange.start);
    const corners = Math.max(0, Math.min(group.start + group.count, last) - start);
    return { geometry, start, end: start + corners - (corners % 3), materialIndex: group.materialIndex };
  });
}

export class Model {
  readonly #geometries: BufferGeometry[];
  readonly #parts: Part[];
  readonly #channels: Channel[];
  readonly #hasSkin: boolean;

  constructor(private readonly copies: Copy[]) {
    this.#geometries = [...new Set(copies[0].map((mesh) => mesh.geometry))];
    this.#parts = this.#geometries.flatMap(partsOf);
    this.#channels = channelsOf(this.#geometries);
    this.#hasSkin = this.#geometries[0].hasAttribute("skinIndex");
  }

  given(): Given {
    const firsts = new Map<BufferGeometry, number>();
    let count = 0;
    for (const geometry of this.#geometries) {
      firsts.set(geometry, count);
      count += geometry.attributes.position.count;
    }
    const indices: number[] = [];
    const partEnds = this.#parts.map(({ geometry, start, end }) => {
      const first = firsts.get(geometry) ?? 0;
      for (let corner = start; corner < end; corner++) indices.push(first + (geometry.index?.getX(corner) ?? corner));
      return indices.length / 3;
    });
    const skin = (name: string): Float32Array => numbersOf(this.#hasSkin ? this.#geometries : [], { name, width: 4 });
    return [
      ["places", new Float32Array(this.copies.flatMap(places))],
      ["positions", numbersOf(this.#geometries, { name: "position", width: 3 })],
      ["indices", new Uint32Array(indices)],
      ["faceSizes", Uint32Array.of(3)],
      ["partEnds", new Uint32Array(partEnds)],
      ["attributeCount", this.#channels.length],
      ...this.#channels.flatMap((channel): Given => [
        ["purpose", channel.purpose],
        ["width", channel.width],
        ["values", numbersOf(this.#geometries, channel)],
      ]),
      ["joints", new Uint32Array(skin("skinIndex"))],
      ["weights", skin("skinWeight")],
    ];
  }

  /** Takes its arrays from an answer, and gives its meshes their new geometries. */
  replace(answer: Answer): void {
    const floats = (name: string): Float32Array => new Float32Array(answer.take(name));
    const smooth: Smooth = {
      positions: floats("positions"),
      normals: floats("normals"),
      values: this.#channels.map(() => floats("values")),
      morphNormals: this.#channels.filter(({ purpose }) => purpose === "morph").map(() => floats("morphNormals")),
      skin: this.#hasSkin ? { joints: new Uint32Array(answer.take("joints")), weights: floats("weights") } : undefined,
    };
    const triangles = new Uint32Array(answer.take("triangles"));
    const runs = new Uint32Array(answer.take("runs"));
    const corners = this.#parts.map((): Uint32Array[] => []);
    for (let run = 0, start = 0; run < runs.length; run += 2) {
      corners[runs[run]].push(triangles.subarray(start, (start += 3 * runs[run + 1])));
    }

    const numbers = new Int32Array(smooth.positions.length / 3).fill(-1);
    for (const old of this.#geometries) {
      const geometry = new BufferGeometry();
      this.#fill(geometry, old, smooth, this.#cut(geometry, old, corners, numbers));
      for (const mesh of this.copies.flat().filter((mesh) => mesh.geometry === old)) give(mesh, geometry);
      old.dispose();
    }
  }

  /** Gives a geometry the triangles that came of an old one, and returns their vertices. `numbers` is left all -1. */
  #cut(geometry: BufferGeometry, old: BufferGeometry, corners: Uint32Array[][], numbers: Int32Array): number[] {
    const vertices: number[] = [];
    const indices: number[] = [];
    this.#parts.forEach((part, number) => {
      if (part.geometry !== old) return;
      const start = indices.length;
      for (const run of corners[number]) {
        for (const vertex of run) {
          if (numbers[vertex] < 0) numbers[vertex] = vertices.push(vertex) - 1;
          indices.push(numbers[vertex]);
        }
      }
      if (old.groups.length > 0) geometry.addGroup(start, indices.length - start, part.materialIndex);
    });
    for (const vertex of vertices) numbers[vertex] = -1;
    geometry.setIndex(indices);
    return vertices;
  }

  #fill(geometry: BufferGeometry, old: BufferGeometry, smooth: Smooth, vertices: number[]): void {
    geometry.name = old.name;
    geometry.userData = old.userData;
    geometry.morphTargetsRelative = true;
    const set = (name: string, target: number | undefined, attribute: BufferAttribute): void => {
      if (target === undefined) geometry.setAttribute(name, attribute);
      else (geometry.morphAttributes[name as "position"] ??= [])[target] = attribute;
    };
    set("position", undefined, picked(smooth.positions, 3, vertices));
    if (smooth.normals.length > 0) set("normal", undefined, picked(smooth.normals, 3, vertices));
    this.#channels.forEach((channel, number) => {
      const before = attributeOf(old, channel);
      if (!before || channel.purpose === "normal") return;
      const attribute = picked(smooth.values[number], channel.width, vertices, before.itemSize);
      attribute.name = before.name;
      if (channel.purpose === "id") {
        attribute.array = new (before.array.constructor as new (numbers: TypedArray) => TypedArray)(attribute.array);
      }
      set(channel.name, channel.target, attribute);
    });
    if (smooth.normals.length > 0) {
      smooth.morphNormals.forEach((normals, target) => set("normal", target, picked(normals, 3, vertices)));
    }
    if (smooth.skin) {
      set("skinIndex", undefined, new Uint16BufferAttribute(picked(smooth.skin.joints, 4, vertices).array, 4));
      set("skinWeight", undefined, picked(smooth.skin.weights, 4, vertices));
    }
    for (const [name, attribute] of Object.entries(old.attributes)) {
      if (isPerInstance(attribute)) geometry.setAttribute(name, attribute);
    }
    if (old.hasAttribute("tangent") && geometry.hasAttribute("uv") && geometry.hasAttribute("normal")) {
      addTangents(geometry, old);
    }
  }
}

/** Makes tangents again, with the handedness of the old ones. In glTF that is the opposite of what three.js finds. */
function addTangents(geometry: BufferGeometry, old: BufferGeometry): void {
  const again = old.clone().deleteAttribute("tangent");
  if (!again.index) again.setIndex(Array.from({ length: old.attributes.position.count }, (_, vertex) => vertex));
  again.computeTangents();
  let agreement = 0;
  for (let vertex = 0; vertex < (again.attributes.tangent?.count ?? 0); vertex++) {
    agreement += again.attributes.tangent.getW(vertex) * old.attributes.tangent.getW(vertex);
  }
  geometry.computeTangents();
  const { tangent } = geometry.attributes;
  for (let vertex = 0; agreement < 0 && vertex < tangent.count; vertex++) tangent.setW(vertex, -tangent.getW(vertex));
}

function give(mesh: Mesh, geometry: BufferGeometry): void {
  // A loader shades a mesh flat only because it has no normals.
  if (!mesh.geometry.hasAttribute("normal") && geometry.hasAttribute("normal")) {
    for (const material of [mesh.material].flat().filter((material) => "flatShading" in material)) {
      Object.assign(material, { flatShading: false, needsUpdate: true });
    }
  }
  mesh.geometry = geometry;
  if ("boundingSphere" in mesh) Object.assign(mesh, { boundingSphere: null, boundingBox: null });
}
