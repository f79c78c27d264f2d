/** Runs one job at a time on a worker. To cancel a job is to end its worker. */

import type { Job, Reply } from "./jobs.js";

export class Runner {
  #worker: Worker | undefined;
  #settle: ((reply: Reply | undefined) => void) | undefined;

  /** It cancels any job before it, and gives nothing if it is cancelled itself. */
  run(job: Job): Promise<Reply | undefined> {
    this.cancel();
    const worker = (this.#worker ??= new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }));
    worker.onmessage = ({ data }: MessageEvent<Reply>) => this.#finish(data);
    worker.onerror = () => {
      this.#worker = undefined;
      this.#finish({ error: "The page could not start its worker. Try loading it again." });
    };
    worker.postMessage(job);
    return new Promise((resolve) => (this.#settle = resolve));
  }

  cancel(): void {
    if (!this.#settle) return;
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#finish(undefined);
  }

  #finish(reply: Reply | undefined): void {
    this.#settle?.(reply);
    this.#settle = undefined;
  }
}
