import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";
import { HarnessError, hasCode } from "../errors.ts";
import { Connection } from "./adbd/connection.ts";
import { type Faults, pause, type Timing } from "./conditions.ts";
import { Device, type DeviceOptions } from "./device.ts";
import type { Log } from "./log.ts";
import { flatten, labelOf } from "./ui/view.ts";
import { focusedWindow } from "./ui/windows.ts";

export interface VirtualPhoneOptions extends DeviceOptions {
  /** A free one by default. */
  port?: number;
  /** Makes it a cloud phone: each new connection answers `locked` until it is sent `unlock CODE`. */
  unlockCode?: string;
}

/** What the phone really shows, whatever a driver was told. */
export interface ScreenTruth {
  id: string;
  package: string;
  atRest: boolean;
  keyboard: boolean;
  /** Visible texts and descriptions, in order. */
  labels: string[];
  /** The same, and unlabelled controls by their id, each with the centre of its visible part. */
  elements: { label: string; x: number; y: number }[];
}

/** Serves a virtual Android's adbd on loopback. */
export async function startVirtualPhone(options: VirtualPhoneOptions = {}): Promise<VirtualPhone> {
  const server = createServer({ noDelay: true }).listen(options.port ?? 0, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch (error) {
    if (!hasCode(error, "EADDRINUSE", "EACCES")) throw error;
    throw new HarnessError(`Port ${options.port} is taken or not allowed. Choose another for the virtual phone.`);
  }
  return new VirtualPhone(server, options);
}

export class VirtualPhone {
  readonly port: number;
  readonly address: string;
  readonly device: Device;
  private readonly connections = new Set<Connection>();
  private plugged = true;

  constructor(
    private readonly server: Server,
    private readonly options: VirtualPhoneOptions,
  ) {
    this.port = (server.address() as AddressInfo).port;
    this.address = `127.0.0.1:${this.port}`;
    this.device = new Device(`VIRTUAL${this.port}`, options, () => this.dropConnections());
    server.on("connection", (socket) => {
      if (!this.plugged) return void socket.destroy();
      const connection = new Connection(socket, this.device, options.unlockCode);
      this.connections.add(connection);
      socket.on("close", () => this.connections.delete(connection));
    });
  }

  get serial(): string {
    return this.device.serial;
  }

  get log(): Log {
    return this.device.log;
  }

  get faults(): Faults {
    return this.device.conditions.faults;
  }

  get timing(): Timing {
    return this.device.conditions.timing;
  }

  get readerRunning(): boolean {
    return this.device.reader !== undefined;
  }

  screen(): ScreenTruth {
    const { ui } = this.device;
    const visible = flatten(focusedWindow(ui).root).filter((view) => view.visible);
    return {
      atRest: ui.atRest,
      id: ui.page.id,
      package: ui.page.app.package,
      keyboard: ui.keyboard,
      labels: visible.map((view) => view.text || view.desc || "").filter(Boolean),
      elements: visible
        .filter((view) => view.text || view.desc || view.tap || view.field)
        .map((view) => {
          const { left, top, right, bottom } = view.bounds;
          return { label: labelOf(view), x: (left + right) >> 1, y: (top + bottom) >> 1 };
        }),
    };
  }

  /** A field's text, `on` for a switch that is on, or any other value that the fixtures name. */
  value(key: string): string {
    return this.device.ui.value(key);
  }

  /** Puts a screen in front at once, above its app's first screen. */
  show(id: string, values: Record<string, string> = {}): void {
    this.device.ui.jumpTo(id, values);
  }

  /** Resolves when no change is on its way and nothing moves. */
  async settled(): Promise<void> {
    while (!this.device.ui.atRest) await pause(2);
  }

  /** Quarter turns from portrait. */
  rotate(rotation: number): void {
    this.device.ui.rotation = rotation;
  }

  sleep(): void {
    this.device.ui.asleep = true;
  }

  /** Behind a PIN, which only `unlock()` knows. */
  lock(): void {
    this.device.ui.locked = true;
  }

  unlock(): void {
    this.device.ui.locked = false;
  }

  /** The owner allows debugging. */
  authorize(): void {
    this.faults.unauthorized = false;
    for (const connection of this.connections) connection.accept();
  }

  unplug(): void {
    this.plugged = false;
    this.dropConnections();
  }

  replug(): void {
    this.plugged = true;
  }

  /** Back to how it started, with any `changes`. Connections stay up. */
  reset(changes: DeviceOptions & { keepReader?: boolean } = {}): void {
    if (!changes.keepReader) this.device.reader?.kill();
    this.device.reset({ ...this.options, ...changes });
    this.replug();
  }

  async close(): Promise<void> {
    this.unplug();
    this.device.reader?.kill();
    await new Promise((resolve) => this.server.close(resolve));
  }

  private dropConnections(): void {
    for (const connection of this.connections) connection.drop();
  }
}
