/** What the page asks of its worker, and what it gets. */

import type { Journal, Mesh, Smoothing } from "planish";

/** Some files, each with its path. The first that is a model is opened. */
export interface Source {
  /** It tells one source from the next. */
  serial: number;
  files: [path: string, content: Blob][];
}

export type Job =
  | { kind: "show"; source: Source; smoothing: Smoothing; wantsBefore: boolean }
  | { kind: "download"; source: Source; smoothing: Smoothing; format: string };

/** A mesh to be drawn. */
export interface Picture {
  /** In metres, and not turned. */
  glb: ArrayBuffer;
  /** The true edges, which are in the model's own unit. A model that moves has none, and shows those of its triangles. */
  lines?: { positions: Float32Array; edges: Uint32Array; origin: Float64Array; metersPerUnit: number };
  up: Mesh["up"];
  faces: number;
  triangles: number;
}

export interface Shown extends Journal {
  name: string;
  before?: Picture;
  after: Picture;
  milliseconds: number;
}

export interface Download extends Journal {
  name: string;
  content: Blob;
}

export type Reply = { result: Shown | Download } | { error: string };
