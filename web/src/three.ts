/** Planish for three.js. */

import { BufferAttribute, BufferGeometry, Color, type Object3D, SRGBColorSpace } from "three";

import type { Mesh } from "./mesh.js";
import type { Journal } from "./messages.js";
import { instance } from "./module.js";
import { type Mending, type Posing, type Smoothing, smoothing } from "./options.js";
import { Model } from "./three/model.js";
import { modelsIn } from "./three/scene.js";

function linear(colors: Float32Array): Float32Array {
  const color = new Color();
  for (let start = 0; start < colors.length; start += 3) {
    color.setRGB(colors[start], colors[start + 1], colors[start + 2], SRGBColorSpace).toArray(colors, start);
  }
  return colors;
}

/** A mesh's triangles, with its normals, UVs and colours. */
export function toGeometry(mesh: Mesh): BufferGeometry {
  const { positions, triangles, normals, uvs, colors } = mesh.buffers();
  const geometry = new BufferGeometry();
  geometry.setIndex(new BufferAttribute(triangles, 1));
  geometry.setAttribute("position", new BufferAttribute(positions, 3));
  if (normals) geometry.setAttribute("normal", new BufferAttribute(normals, 3));
  if (uvs) geometry.setAttribute("uv", new BufferAttribute(uvs, 2));
  if (colors) geometry.setAttribute("color", new BufferAttribute(linear(colors), 3));
  return geometry;
}

export type SceneSmoothing = Omit<Smoothing, keyof Posing> & Pick<Mending, "quads" | "weldDistance">;

/**
 * Gives each mesh under `root` a smoother geometry, with its skin, its morph targets and all its attributes. A
 * tolerance or a budget is for all of them together. If it throws, nothing has changed.
 */
export function smooth(root: Object3D, options: number | SceneSmoothing = {}): Journal {
  const models = modelsIn(root).map((copies) => new Model(copies));
  if (models.length === 0) return { warnings: [], notes: [] };
  const arrays = models.flatMap((model) => model.given());
  const answer = instance().call("geometry", [["meshCount", models.length], ...arrays, ...smoothing(options)]);
  for (const model of models) model.replace(answer);
  return answer.journal();
}
