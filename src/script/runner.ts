import { HarnessError } from "../errors.ts";
import { scriptEnvironment } from "./environment.ts";
import { findPython } from "./python.ts";
import { runScript } from "./run.ts";
import { type Launch, ScriptProcess } from "./script-process.ts";
import { testConfinement } from "./self-test.ts";
import type { Confinement, ScriptEnd, ScriptJob } from "./types.ts";

export interface RunnerOptions {
  /** Python source of the module `phone_harness.helpers`. */
  prelude: string;
  client: string;
  workspace: string;
  /** Whether to start the next Python after each run. */
  spare: boolean;
}

interface Spare {
  /** What it was started with. A script must not get an older environment or folder. */
  conditions: string;
  python: Promise<ScriptProcess | undefined>;
}

// Spawning blocks the event loop for some milliseconds. By this time a short script has delivered its result.
const REFILL_DELAY_MS = 20;

/** Runs each script in a Python process of its own, any number at once. */
export class ScriptRunner {
  readonly #spares = new Map<boolean, Spare>();
  #confinement?: Promise<Confinement>;
  #isClosed = false;

  constructor(private readonly options: RunnerOptions) {}

  /** Starts a Python for the next script of this kind. If that fails, the run will say why. */
  warm(confined: boolean): void {
    if (this.#isClosed || this.#spares.has(confined)) return;
    const conditions = currentConditions();
    const python = this.#start(confined).catch(() => undefined);
    void python.then((started) => started?.keepNodeAlive(false));
    this.#spares.set(confined, { conditions, python });
    if (confined) this.confinement().catch(() => {});
  }

  /** Whether scripts can be confined here. The first call runs the self-test. */
  confinement(): Promise<Confinement> {
    this.#confinement ??= this.#launch(true)
      .then(testConfinement)
      .catch((error) => {
        this.#confinement = undefined;
        throw error;
      });
    return this.#confinement;
  }

  /** Rejects only if the script did not start. A helper call may still be in flight when it resolves. */
  async run(job: ScriptJob): Promise<ScriptEnd> {
    if (this.#isClosed) throw new HarnessError("Phone Harness is shutting down, so the script did not run.");
    if (job.confined) {
      this.warm(true);
      const confinement = await this.confinement();
      if (!confinement.available) {
        throw new HarnessError(`The script did not run, because it cannot be confined here: ${confinement.reason}.`);
      }
    }
    const python = (await this.#takeSpare(job.confined)) ?? (await this.#start(job.confined));
    if (this.options.spare) setTimeout(() => this.warm(job.confined), REFILL_DELAY_MS).unref();
    return runScript(python, job);
  }

  /** Stops the spares. A running script is stopped through its signal. */
  async close(): Promise<void> {
    this.#isClosed = true;
    const spares = [...this.#spares.values()].map(async ({ python }) => (await python)?.discard());
    this.#spares.clear();
    await Promise.allSettled([...spares, this.#confinement]);
  }

  async #takeSpare(confined: boolean): Promise<ScriptProcess | undefined> {
    const spare = this.#spares.get(confined);
    this.#spares.delete(confined);
    const python = await spare?.python;
    if (python?.isAlive && spare?.conditions === currentConditions()) {
      python.keepNodeAlive(true);
      return python;
    }
    void python?.discard();
    return undefined;
  }

  async #start(confined: boolean): Promise<ScriptProcess> {
    return ScriptProcess.start(await this.#launch(confined));
  }

  async #launch(confined: boolean): Promise<Launch> {
    const environment = scriptEnvironment(this.options, confined);
    return { python: await findPython(), prelude: this.options.prelude, environment, confined };
  }
}

function currentConditions(): string {
  return JSON.stringify([process.cwd(), process.env]);
}
