import { type ConditionOptions, Conditions } from "./conditions.ts";
import { type InputRecord, Log } from "./log.ts";
import { READER } from "./reader/package.ts";
import type { Reader } from "./reader/server.ts";
import { APPS } from "./ui/apps.ts";
import { Ui } from "./ui/ui.ts";

export interface DeviceOptions extends ConditionOptions {
  /** The version code of the resident reader that it starts with, or false for none. The pinned one by default. */
  reader?: number | false;
}

export interface InstalledPackage {
  system: boolean;
  versionCode: number;
}

export const MODEL = { name: "virtual_phone", model: "Virtual Phone", device: "virtual" };

/** The state of one phone, shared by its connections. */
export class Device {
  readonly log = new Log();
  readonly files = new Map<string, Buffer>();
  readonly packages = new Map<string, InstalledPackage>();
  /** Keyed by `namespace/name`. */
  readonly settings = new Map<string, string>();
  conditions!: Conditions;
  ui!: Ui;
  reader?: Reader;
  /** Android admits one UiAutomation client at a time. */
  private automationInUse = false;

  constructor(
    readonly serial: string,
    options: DeviceOptions,
    private readonly dropConnections: () => void,
  ) {
    this.reset(options);
  }

  reset(options: DeviceOptions): void {
    this.conditions = new Conditions(options);
    this.ui = new Ui(this.conditions, this.serial, (input) => this.record(input));
    this.log.clear();
    for (const map of [this.files, this.packages, this.settings]) map.clear();
    this.settings.set("system/accelerometer_rotation", "0").set("system/user_rotation", "0");
    this.settings.set("secure/default_input_method", "com.android.inputmethod.latin/.LatinIME");
    for (const app of APPS) this.packages.set(app.package, { system: app.system ?? false, versionCode: 34 });
    if (options.reader !== false) this.installReader(options.reader);
  }

  installReader(versionCode = READER.versionCode): void {
    this.packages.set(READER.package, { system: false, versionCode });
  }

  forceStop(name: string): void {
    if (name === READER.package) this.reader?.kill();
    this.ui.closeApp(name);
  }

  /** Gives the function that lets go again, or nothing when another client is connected. */
  connectAutomation(): (() => void) | undefined {
    if (this.automationInUse || this.conditions.strikes("automationTaken")) return undefined;
    this.automationInUse = true;
    return () => {
      this.automationInUse = false;
    };
  }

  private record(input: InputRecord): void {
    this.log.inputs.push(input);
    if (this.conditions.strikes("dropAfterInput")) this.dropConnections();
  }
}
