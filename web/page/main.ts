/** Ties the page's controls to its worker and its stage. Whatever comes from a file goes in as text, never as markup. */

import type { Journal, Smoothing } from "planish";

import jug from "../../assets/cages/jug.obj?raw";
import { droppedFiles } from "./dropped.js";
import { Exhibit, type Mode } from "./exhibit.js";
import type { Download, Job, Picture, Shown, Source } from "./jobs.js";
import { Runner } from "./runner.js";
import { Stage } from "./stage.js";

function element<T extends HTMLElement = HTMLElement>(selector: string): T {
  return document.querySelector(selector) as T;
}

function say(selector: string, text: string): void {
  element(selector).textContent = text;
}

function stageIfPossible(): Stage | undefined {
  try {
    return new Stage(element("canvas"));
  } catch {
    say("header p", "This browser cannot draw in 3D, but it can still smooth a model and download it.");
  }
}

const panel = element<HTMLFormElement>("#panel");
const picker = element<HTMLInputElement>("#files");
const clipList = element<HTMLSelectElement>("#clip");
const runner = new Runner();
const stage = stageIfPossible();

/** What the controls are about. It is on the stage too, unless it was too large to show. */
let source: Source = { serial: 0, files: [["jug.obj", new Blob([jug])]] };
let shownSerial: number | undefined;
let latestJob: Job | undefined;
let isPlaying = false;

function field(name: string): HTMLInputElement {
  return panel.elements.namedItem(name) as HTMLInputElement;
}

function smoothing(): Smoothing {
  const fineness = field("fineness").value;
  return { [fineness]: field(fineness).value, as: field("as").value as Smoothing["as"] };
}

function list({ warnings, notes }: Journal): void {
  const item = (text: string, className: string): HTMLElement =>
    Object.assign(document.createElement("li"), { textContent: text, className });
  const warned = new Set(warnings.map(({ message }) => `Warning: ${message}`));
  element("#messages").replaceChildren(
    ...[...warned].map((text) => item(text, "warning")),
    ...[...new Set(notes)].map((text) => item(text, "note")),
  );
}

function setBusy(status: string, isBusy: boolean): void {
  say("#status", status);
  element("#cancel").hidden = !isBusy;
  element("#stage").ariaBusy = String(isBusy);
}

/** Runs a job, and hands its result on unless another has begun meanwhile. `use` gives the words for the status. */
async function run<T extends Shown | Download>(job: Job, use: (result: T) => Promise<string> | string): Promise<void> {
  latestJob = job;
  say("#error", "");
  setBusy("Working…", true);
  const reply = await runner.run(job);
  let status = reply ? "" : "Cancelled.";
  try {
    if (reply && "error" in reply) throw new Error(reply.error);
    if (reply) {
      list(reply.result);
      status = await use(reply.result as T);
    }
  } catch (error) {
    if (latestJob === job) say("#error", (error as Error).message);
  }
  if (latestJob === job) setBusy(status, false);
}

function counts({ faces, triangles }: Picture): string {
  const text = `${triangles.toLocaleString("en")} triangles`;
  return faces === triangles ? text : `${faces.toLocaleString("en")} faces, ${text}`;
}

function setPlaying(plays: boolean): void {
  isPlaying = plays;
  stage?.setPlaying(plays);
  say("#play", plays ? "Pause" : "Play");
}

function listClips({ clips }: Exhibit): void {
  clipList.replaceChildren(...clips.map((clip) => new Option(clip.name)));
  element("#clips").hidden = clips.length === 0;
  stage?.setClip(0);
  setPlaying(false);
}

function show(): void {
  const job: Job = { kind: "show", source, smoothing: smoothing(), wantsBefore: shownSerial !== source.serial };
  void run(job, async (shown: Shown) => {
    const before = shown.before && (await Exhibit.of(shown.before));
    const after = await Exhibit.of(shown.after);
    if (latestJob !== job) return "";
    shownSerial = job.source.serial;
    stage?.show(before, after);
    if (before) listClips(before);
    if (shown.before) say("#before", counts(shown.before));
    say("#after", counts(shown.after));
    say("#name", shown.name);
    return `Smoothed in ${Math.ceil(shown.milliseconds).toLocaleString("en")} ms.`;
  });
}

/** A level that suits one model may be far too much for the next. */
function open(files: Source["files"]): void {
  if (files.length === 0) return;
  source = { serial: source.serial + 1, files };
  say("#name", files.length === 1 ? files[0][0] : `${files.length} files`);
  field("level").valueAsNumber = Math.min(field("level").valueAsNumber, 2) || 1;
  show();
}

function download(format: string): void {
  void run({ kind: "download", source, smoothing: smoothing(), format }, ({ name, content }: Download) => {
    const href = URL.createObjectURL(content);
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return `Downloaded ${name}.`;
  });
}

panel.addEventListener("submit", (event) => event.preventDefault());
panel.addEventListener("change", ({ target }) => {
  const { name, value } = target as HTMLInputElement;
  if (name === "mode") return stage?.setMode(value as Mode);
  if (["level", "tolerance", "triangles"].includes(name)) field("fineness").value = name;
  if (name) show();
});
picker.addEventListener("change", () => {
  open([...(picker.files ?? [])].map((file) => [file.name, file]));
  picker.value = "";
});
clipList.addEventListener("change", () => stage?.setClip(clipList.selectedIndex));
element("#open").addEventListener("click", () => picker.click());
element("#play").addEventListener("click", () => setPlaying(!isPlaying));
element("#cancel").addEventListener("click", () => runner.cancel());
for (const button of document.querySelectorAll<HTMLButtonElement>("#downloads button")) {
  button.addEventListener("click", () => download(button.value));
}
addEventListener("keydown", ({ key }) => {
  if (key === "Escape") runner.cancel();
});
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  if (event.dataTransfer) droppedFiles(event.dataTransfer).then(open, (error: Error) => say("#error", error.message));
});

stage?.setMode(field("mode").value as Mode);
show();
