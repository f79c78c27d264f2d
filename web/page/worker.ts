/** Does the page's jobs, one at a time. */

import { type Journal, type Mesh, type Smoothing, type Writing, endings, init, read } from "planish";
import { zipSync } from "three/addons/libs/fflate.module.js";

import type { Download, Job, Picture, Reply, Shown, Source } from "./jobs.js";

/** A browser cannot draw more without freezing. A download may have more. */
const MOST_SHOWN_TRIANGLES = 4_000_000;

interface Opened {
  serial: number;
  name: string;
  mesh: Mesh;
}

let opened: Opened | undefined;

async function open({ serial, files }: Source): Promise<Opened> {
  if (opened?.serial === serial) return opened;
  await init();
  const isModel = (path: string): boolean =>
    !/(^|\/)\./.test(path) && endings().some((ending) => path.toLowerCase().endsWith(`.${ending}`));
  const depth = (path: string): number => path.split("/").length;
  const models = files.filter(([path]) => isModel(path)).sort(([a], [b]) => depth(a) - depth(b));
  const model = files.length === 1 ? files[0] : models[0];
  if (!model) throw new Error(`There is no model among these files: none ends in .${endings().join(", .")}`);
  const others = new Map<string, ArrayBuffer>();
  for (const [path, content] of files.filter((file) => file !== model)) others.set(path, await content.arrayBuffer());
  const [path, content] = model;
  const mesh = await read(await content.arrayBuffer(), path, { files: others });
  opened = { serial, name: path.slice(path.lastIndexOf("/") + 1), mesh };
  return opened;
}

function merged(...journals: Journal[]): Journal {
  return {
    warnings: journals.flatMap((journal) => journal.warnings),
    notes: journals.flatMap((journal) => journal.notes),
  };
}

/** `mesh` is what `options` make of `cage`. The file is made from the cage, so that its rig is fitted as a download's is. */
async function picture(cage: Mesh, options: Writing, mesh: Mesh): Promise<Picture> {
  if (mesh.triangleCount > MOST_SHOWN_TRIANGLES) {
    throw new Error(
      `${mesh.triangleCount.toLocaleString("en")} triangles are too many to show here, but you can download them.`,
    );
  }
  const { bytes } = await cage.write("shown.glb", { ...options, up: "+Y" });
  const { positions, origin, metersPerUnit = 1 } = mesh;
  const lines = cage.clips.length === 0 ? { positions, edges: mesh.edges, origin, metersPerUnit } : undefined;
  return { glb: bytes.buffer, lines, up: cage.up, faces: mesh.faceCount, triangles: mesh.triangleCount };
}

/** A distance is in the model's own unit on the page, and in the output's for `write`. */
function inUnit(smoothing: Smoothing, { metersPerUnit }: Mesh, format: string): Smoothing {
  const unit = { glb: 1, stl: 0.001 }[format];
  const distance = Number(smoothing.tolerance);
  return metersPerUnit && unit && distance > 0
    ? { ...smoothing, tolerance: (distance * metersPerUnit) / unit }
    : smoothing;
}

async function show({ name, mesh }: Opened, smoothing: Smoothing, wantsBefore: boolean): Promise<Shown> {
  const start = performance.now();
  const fine = mesh.subdivide(smoothing);
  const milliseconds = performance.now() - start;
  const before = wantsBefore ? await picture(mesh, {}, mesh) : undefined;
  const after = await picture(mesh, inUnit(smoothing, mesh, "glb"), fine);
  fine.free();
  return { name, before, after, milliseconds, ...merged(mesh, fine) };
}

/** STEP holds the exact surface, so it takes no fineness. Several files come as one archive. */
async function download({ name, mesh }: Opened, smoothing: Smoothing, format: string): Promise<Download> {
  const file = `${name.replace(/\.[^.]*$/, "")}-smooth.${format}`;
  const written = await mesh.write(file, format === "step" ? { as: smoothing.as } : inUnit(smoothing, mesh, format));
  const journal = merged(mesh, written);
  if (written.files.size === 1) return { name: file, content: new Blob([written.bytes]), ...journal };
  const archive = zipSync(Object.fromEntries(written.files), { level: 1 });
  return { name: `${file}.zip`, content: new Blob([archive]), ...journal };
}

async function run(job: Job): Promise<Reply> {
  try {
    const model = await open(job.source);
    if (job.kind === "show") return { result: await show(model, job.smoothing, job.wantsBefore) };
    return { result: await download(model, job.smoothing, job.format) };
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

onmessage = async ({ data }: MessageEvent<Job>) => postMessage(await run(data));
