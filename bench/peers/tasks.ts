import { deepStrictEqual as assertEqual } from "node:assert";
import sharp from "sharp";
import type { VirtualPhone } from "../../src/virtual/serve.ts";
import { screenshot } from "../../src/virtual/ui/screenshot.ts";

export type TaskName = "example" | "navigation" | "form" | "list" | "screenshot" | "crowd";

interface Task {
  title: string;
  /** The screen that it starts on, if not the home screen. */
  screen?: string;
  /** Throws unless the phone ended up as it should, and the script printed what the phone really shows. */
  check(phone: VirtualPhone, printed: string[]): void | Promise<void>;
}

export const APPS = {
  settings: "com.android.settings",
  form: "com.example.shipping",
  orders: "com.example.ledger",
  seats: "com.example.stadium",
};

export const ROUTE = [
  "Network & internet",
  "Internet",
  "Saved networks",
  "Home network",
  "Advanced options",
  "IP settings",
  "Name servers",
  "Private DNS",
  "Provider",
  "Certificate",
];

const ROWS = Array.from({ length: 200 }, (_, row) => `Order ${row + 1}`);
export const LAST_ROW = `Order ${ROWS.length}`;

export const ADDRESS = { Company: "Acme Ltd", Street: "12 Mill Lane", City: "Leeds", Postcode: "LS1 4AP" };

export const TASKS: Record<TaskName, Task> = {
  example: {
    title: "Example",
    check(phone, printed) {
      assertEqual(phone.screen().id, "settings");
      assertEqual(without("Settings", printed).slice(0, 11), phone.screen().labels.slice(1, 12));
    },
  },
  navigation: {
    title: "Navigation",
    check(phone, printed) {
      assertEqual(tapped(phone), ROUTE);
      assertShows(phone, "settings/certificate", printed);
    },
  },
  form: {
    title: "Form",
    check(phone, printed) {
      const values = Object.keys(ADDRESS).map((label) => phone.value(`form.${label.toLowerCase()}`));
      assertEqual(values, Object.values(ADDRESS));
      assertShows(phone, "form/done", printed);
    },
  },
  list: {
    title: "200 rows",
    check(phone, printed) {
      assertEqual(tapped(phone), []);
      assertEqual(without("Orders", printed), ROWS);
    },
  },
  screenshot: {
    title: "Screenshot",
    async check(phone, [path]) {
      const pixels = (png: string | Buffer | undefined) => sharp(png).removeAlpha().raw().toBuffer();
      const [taken, shown] = await Promise.all([pixels(path), screenshot(phone.device.ui, "png").then(pixels)]);
      if (!taken.equals(shown)) throw new Error("The picture differs from the screen.");
    },
  },
  crowd: {
    title: "5,000 nodes",
    screen: "seats",
    check: (phone, printed) => assertShows(phone, "seats", printed),
  },
};

export const TASK_NAMES = Object.keys(TASKS) as TaskName[];

function assertShows(phone: VirtualPhone, id: string, printed: string[]): void {
  assertEqual(phone.screen().id, id);
  assertEqual(printed, phone.screen().labels);
}

function tapped({ log }: VirtualPhone): (string | null)[] {
  return log.inputs.flatMap((input) => ("hit" in input ? [input.hit] : []));
}

/** The page's title is not asked for, since agent-device's quickest read leaves it out. */
function without(title: string, printed: string[]): string[] {
  return printed.filter((line) => line !== title);
}
