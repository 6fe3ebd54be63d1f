import { Writable } from "node:stream";
import type { Size } from "./layout.ts";
import type { Picture } from "./picture.ts";

/** Keeps a cell free for the picture. It is a private-use character, which outside text never holds once escaped. */
export const PICTURE_CELL = "\uE000";
const PICTURE_CELLS = /\uE000+/;

// The alternate screen, no cursor, no wrapping at the edge, and pastes in brackets.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const LEAVE = "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";
const moveTo = (row: number, column: number): string => `\x1b[${row + 1};${column + 1}H`;

/**
 * The stream that Ink draws to. It takes whole frames and rewrites only the rows that changed, stepping over the
 * picture. Ink's own writer would clear a full window for every frame, and knows nothing of pictures.
 */
export class Screen extends Writable {
  /** How often `forget` has been called. */
  clearings = 0;
  private rowsShown: string[] = [];
  private picture?: Picture;
  private active = false;

  constructor(private readonly terminal: NodeJS.WriteStream) {
    super({ decodeStrings: false });
  }

  get size(): Size {
    return { width: this.terminal.columns || 80, height: this.terminal.rows || 24 };
  }

  get columns(): number {
    return this.size.width;
  }

  enter(): void {
    this.active = true;
    this.terminal.write(ENTER);
  }

  leave(): void {
    this.hidePicture();
    this.send(LEAVE);
    this.active = false;
  }

  ring(): void {
    this.send("\x07");
  }

  /** After a resize, nothing is known of what the terminal shows. */
  forget(): void {
    this.rowsShown = [];
    this.clearings++;
  }

  showPicture(picture: Picture, row: number, column: number): void {
    this.picture = picture;
    this.send(picture.rows.map((cells, index) => moveTo(row + index, column) + cells).join(""));
  }

  hidePicture(): void {
    this.send(this.picture?.erase ?? "");
    this.picture = undefined;
  }

  override _write(frame: string, _encoding: string, done: () => void): void {
    if (frame !== "") this.draw(frame.split("\n").slice(0, this.size.height));
    done();
  }

  private draw(rows: string[]): void {
    const changes = rows.map((row, index) => {
      if (row === this.rowsShown[index]) return "";
      const around = row.replace(PICTURE_CELLS, (cells) => `\x1b[${cells.length}C`);
      return moveTo(index, 0) + (around === row ? `\x1b[2K${row}` : around);
    });
    const text = (this.rowsShown.length === 0 ? "\x1b[2J" : "") + changes.join("");
    this.rowsShown = rows;
    // Terminals that know synchronised output show it as one update.
    if (text) this.send(`\x1b[?2026h${text}\x1b[?2026l`);
  }

  private send(text: string): void {
    if (this.active && text) this.terminal.write(text);
  }
}
