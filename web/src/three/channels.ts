/** The attributes of some geometries, as the module takes them. */

import { BufferAttribute, type BufferGeometry, type InterleavedBufferAttribute } from "three";

type Attribute = BufferAttribute | InterleavedBufferAttribute;

/** One attribute, or one morph target of an attribute. */
export interface Channel {
  name: string;
  target?: number;
  width: number;
  /** How the module carries it. */
  purpose: "normal" | "uv" | "morph" | "blended" | "id";
}

/** These are carried in a way of their own, or made again. */
const SPECIAL = ["position", "tangent", "skinIndex", "skinWeight"];

export function isPerInstance(attribute: Attribute): boolean {
  return "isInstancedBufferAttribute" in attribute;
}

function purposeOf(name: string, attribute: Attribute): Channel["purpose"] {
  if (name === "normal" || name === "uv") return name;
  const isWhole =
    !attribute.normalized && !(attribute.array instanceof Float32Array) && !("isFloat16BufferAttribute" in attribute);
  return isWhole && !/^uv\d$/.test(name) ? "id" : "blended";
}

/** All that any of them has. Normals are of use only if they all have some. */
export function channelsOf(geometries: BufferGeometry[]): Channel[] {
  const channels = new Map<string, Channel>();
  const hasNormals = geometries.every((geometry) => geometry.hasAttribute("normal"));
  const add = (channel: Channel): void => {
    const key = JSON.stringify([channel.name, channel.target]);
    if (channel.width > (channels.get(key)?.width ?? 0)) channels.set(key, channel);
  };
  for (const { attributes, morphAttributes } of geometries) {
    for (const [name, attribute] of Object.entries(attributes)) {
      if (SPECIAL.includes(name) || isPerInstance(attribute) || (name === "normal" && !hasNormals)) continue;
      add({ name, width: attribute.itemSize, purpose: purposeOf(name, attribute) });
    }
    morphAttributes.position?.forEach((_, target) => add({ name: "position", target, width: 3, purpose: "morph" }));
    morphAttributes.color?.forEach(({ itemSize }, target) =>
      add({ name: "color", target, width: itemSize, purpose: "blended" }),
    );
  }
  return [...channels.values()];
}

export function attributeOf(
  geometry: BufferGeometry,
  { name, target }: Pick<Channel, "name" | "target">,
): Attribute | undefined {
  return target === undefined ? geometry.attributes[name] : geometry.morphAttributes[name as "position"]?.[target];
}

/** A channel's numbers for all the vertices of some geometries. They are zero in one that lacks it. A morph target's are offsets. */
export function numbersOf(geometries: BufferGeometry[], channel: Omit<Channel, "purpose">): Float32Array {
  const count = geometries.reduce((sum, geometry) => sum + geometry.attributes.position.count, 0);
  const numbers = new Float32Array(count * channel.width);
  let start = 0;
  for (const geometry of geometries) {
    const attribute = attributeOf(geometry, channel);
    const isAbsolute = channel.target !== undefined && !geometry.morphTargetsRelative;
    const base = isAbsolute ? geometry.attributes[channel.name] : undefined;
    for (let vertex = 0; vertex < geometry.attributes.position.count; vertex++, start += channel.width) {
      for (let place = 0; attribute && place < attribute.itemSize; place++) {
        numbers[start + place] = attribute.getComponent(vertex, place) - (base?.getComponent(vertex, place) ?? 0);
      }
    }
  }
  return numbers;
}

/** The first `kept` of the `width` numbers of each of some vertices. */
export function picked(numbers: ArrayLike<number>, width: number, vertices: number[], kept = width): BufferAttribute {
  const array = new Float32Array(vertices.length * kept);
  vertices.forEach((vertex, number) => {
    for (let place = 0; place < kept; place++) array[number * kept + place] = numbers[vertex * width + place];
  });
  return new BufferAttribute(array, kept);
}
