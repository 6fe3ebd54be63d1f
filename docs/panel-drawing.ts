import type { IBufferCell, Terminal } from "@xterm/headless";

const CELL = { width: 9, height: 18 };
const MARGIN = 12;

export interface Theme {
  background: string;
  foreground: string;
  /** Black, red, green, yellow, blue, magenta, cyan and white. */
  colours: string[];
}

const DARK: Theme = {
  background: "#14171f",
  foreground: "#d8dee9",
  colours: ["#14171f", "#f0717d", "#98d385", "#ebc874", "#74aef2", "#c792ea", "#66ccdd", "#ffffff"],
};

// Drawn as lines through the cell, since a font's own glyphs leave gaps between rows.
const [MIDDLE, CENTRE] = [CELL.height / 2 + 0.5, CELL.width / 2];
const STROKES: Record<string, string> = {
  "─": `M0 ${MIDDLE}H${CELL.width}`,
  "│": `M${CENTRE} 0V${CELL.height}`,
  "╭": `M${CELL.width} ${MIDDLE}Q${CENTRE} ${MIDDLE} ${CENTRE} 14V${CELL.height}`,
  "╮": `M0 ${MIDDLE}Q${CENTRE} ${MIDDLE} ${CENTRE} 14V${CELL.height}`,
  "╰": `M${CELL.width} ${MIDDLE}Q${CENTRE} ${MIDDLE} ${CENTRE} 5V0`,
  "╯": `M0 ${MIDDLE}Q${CENTRE} ${MIDDLE} ${CENTRE} 5V0`,
};

/** What a terminal shows, cell for cell, as SVG. */
export function terminalSvg(terminal: Terminal, theme = DARK): string {
  const cells: string[] = [];
  for (let row = 0; row < terminal.rows; row++) {
    for (let column = 0; column < terminal.cols; column++) {
      const cell = terminal.buffer.active.getLine(row)?.getCell(column);
      const at = `translate(${MARGIN + column * CELL.width} ${MARGIN + row * CELL.height})`;
      if (cell) cells.push(`<g transform="${at}">${cellSvg(cell, theme)}</g>`);
    }
  }
  const size = `width="${terminal.cols * CELL.width + 2 * MARGIN}" height="${terminal.rows * CELL.height + 2 * MARGIN}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono" font-size="15">
    <rect ${size} rx="10" fill="${theme.background}"/>${cells.join("")}</svg>`;
}

function cellSvg(cell: IBufferCell, theme: Theme): string {
  const colour = (value: number, isRgb: boolean): string | undefined =>
    isRgb ? `#${value.toString(16).padStart(6, "0")}` : theme.colours[value % 8];
  const front = colour(cell.getFgColor(), cell.isFgRGB()) ?? theme.foreground;
  const back = colour(cell.getBgColor(), cell.isBgRGB());
  const [ink, paper] = cell.isInverse() ? [back ?? theme.background, front] : [front, back];
  const block = (fill: string, height: number): string =>
    `<rect width="${CELL.width}" height="${height}" fill="${fill}"/>`;
  const ground = paper ? block(paper, CELL.height) : "";
  const character = cell.getChars().trim();
  const opacity = `opacity="${cell.isDim() ? 0.55 : 1}"`;
  if (character === "") return ground;
  if (character === "▀") return ground + block(ink, CELL.height / 2);
  if (character in STROKES) return `${ground}<path d="${STROKES[character]}" fill="none" stroke="${ink}" ${opacity}/>`;
  const weight = cell.isBold() ? "bold" : "normal";
  return `${ground}<text y="14" fill="${ink}" font-weight="${weight}" ${opacity}>&#${character.codePointAt(0)};</text>`;
}
