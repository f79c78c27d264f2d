/** What the package has to tell. */

/** Bad input, or work that would not fit. The package works as before afterwards. */
export class PlanishError extends Error {
  override name = "PlanishError";

  constructor(
    /** Its kind, as on the command line: `misuse`, `bad-mesh`, `malformed`, `too-large` and so on. */
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Something that was wrong, but did not stop the work. */
export interface Warning {
  code: string;
  message: string;
}

/** What a job had to tell. */
export interface Journal {
  warnings: Warning[];
  notes: string[];
}

/** @internal */
export function misuse(message: string): PlanishError {
  return new PlanishError("misuse", message);
}
