/** The options. Each is a flag of the command line, which explains it: `maxEdge` is `--max-edge`. */

import { misuse } from "./messages.js";
import type { Given } from "./module.js";

export type Axis = `${"+" | "-" | ""}${"X" | "Y" | "Z" | "x" | "y" | "z"}`;

export interface Limits {
  /** In bytes, or such as `"500MB"`. No job may take more than 2 GiB. */
  maxMemory?: number | string;
}

export interface Mending extends Limits {
  weld?: boolean;
  weldDistance?: number;
  quads?: boolean;
  noUvs?: boolean;
}

export interface Posing {
  time?: number;
  clip?: string;
}

export interface Reading extends Mending, Posing {
  object?: string | string[];
  variant?: string | string[];
  /** The name of one of the `files`. */
  creases?: string;
}

export interface Rules extends Limits {
  as?: "auto" | "cage" | "surface";
  scheme?: "catmull-clark" | "loop" | "bilinear";
  boundary?: "none" | "edge-only" | "edge-and-corner";
  creaseMethod?: "uniform" | "chaikin";
  uvLinear?: "none" | "corners-only" | "corners-plus1" | "corners-plus2" | "boundaries" | "all";
  sharpenAngle?: number;
  sharpenGroups?: boolean;
  sharpenNormals?: boolean;
  sharpness?: number;
  interpolate?: boolean;
}

/** Give one of `level`, `tolerance` and `triangles`. */
export interface Smoothing extends Rules, Posing {
  level?: number;
  /** A distance, or a share of the diagonal such as `"0.1%"`. */
  tolerance?: number | string;
  /** A budget. `write` takes several, and gives a file for each. */
  triangles?: number | number[];
  maxEdge?: number;
  limit?: boolean;
  normals?: "auto" | "none" | "original" | "reversed" | "generate" | "generate-flipped";
  shading?: "smooth" | "flat";
  weight?: "angle" | "uniform" | "area" | "max";
  splitDeviation?: number;
  smoothAngle?: number;
  smoothingGroups?: boolean;
}

export interface Writing extends Smoothing {
  format?: "obj" | "stl" | "ply" | "glb" | "usda" | "usdc" | "usdz" | "3mf" | "step";
  scale?: number;
  fit?: number;
  center?: boolean;
  up?: Axis;
  outputUp?: Axis;
  /** The name of one of the `files` that the mesh was read with. */
  texture?: string;
  influences?: number;
  compress?: boolean;
  noUvs?: boolean;
}

export interface Caging extends Limits {
  faces?: number;
  tolerance?: number | string;
}

/** @internal The module checks their names and values. */
export function named(options: object): Given {
  if (typeof options !== "object" || options === null) throw misuse("the options must be an object");
  const entries = Object.entries(options).filter(([, value]) => value !== undefined && value !== null);
  return entries.flatMap(([name, value]) => [value].flat().map((item): Given[0] => [`-${name}`, String(item)]));
}

/** @internal A number is a level, and with no fineness at all the level is 1. */
export function smoothing(options: number | Smoothing): Given {
  if (typeof options === "number") return named({ level: options });
  const given = named(options);
  const hasFineness = given.some(([name]) => ["-level", "-tolerance", "-triangles"].includes(name));
  return hasFineness ? given : [["-level", 1], ...given];
}
