import type { IBufferCell, Terminal } from "@xterm/headless";

const CELL = { width: 9, height: 18 };
const MARGIN = 12;

const THEME = {
  background: "#14171f",
  foreground: "#d8dee9",
  // Black, red, green, yellow, blue, magenta, cyan and white.
  colours: ["#14171f", "#f0717d", "#98d385", "#ebc874", "#74aef2", "#c792ea", "#66ccdd", "#ffffff"],
};

// Drawn as lines through the cell, since a font's own glyphs leave gaps between rows.
const [MIDDLE, CENTRE] = [CELL.height / 2 + 0.5, CELL.width / 2];
const STROKES: Record<string, string> = {
  "─": `M0 ${MIDDLE}H${CELL.width}`,
  "│": `M${CENTRE} 0V${CELL.height}`,
  "├": `M${CENTRE} 0V${CELL.height}M${CENTRE} ${MIDDLE}H${CELL.width}`,
  "└": `M${CENTRE} 0V${MIDDLE}H${CELL.width}`,
  "╭": `M${CELL.width} ${MIDDLE}Q${CENTRE} ${MIDDLE} ${CENTRE} 14V${CELL.height}`,
  "╮": `M0 ${MIDDLE}Q${CENTRE} ${MIDDLE} ${CENTRE} 14V${CELL.height}`,
  "╰": `M${CELL.width} ${MIDDLE}Q${CENTRE} ${MIDDLE} ${CENTRE} 5V0`,
  "╯": `M0 ${MIDDLE}Q${CENTRE} ${MIDDLE} ${CENTRE} 5V0`,
};

/** Follows the images that arrive by iTerm2's protocol, which a headless terminal drops. Gives the latest, as SVG. */
export function followImages(terminal: Terminal): () => string {
  let latest = "";
  terminal.parser.registerOscHandler(1337, (data) => {
    const [, columns, rows, png] = /width=(\d+);height=(\d+):(.*)/.exec(data) ?? [];
    const { cursorX, cursorY } = terminal.buffer.active;
    const size = `width="${Number(columns) * CELL.width}" height="${Number(rows) * CELL.height}"`;
    latest = `<image transform="${cellAt(cursorX, cursorY)}" ${size} href="data:image/png;base64,${png}"/>`;
    return true;
  });
  return () => latest;
}

/** What a terminal shows, cell for cell, as SVG. */
export function terminalSvg(terminal: Terminal, image: string): string {
  const cells: string[] = [];
  for (let row = 0; row < terminal.rows; row++) {
    for (let column = 0; column < terminal.cols; column++) {
      const cell = terminal.buffer.active.getLine(row)?.getCell(column);
      if (cell) cells.push(`<g transform="${cellAt(column, row)}">${cellSvg(cell)}</g>`);
    }
  }
  const size = `width="${terminal.cols * CELL.width + 2 * MARGIN}" height="${terminal.rows * CELL.height + 2 * MARGIN}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono" font-size="15">
    <rect ${size} rx="10" fill="${THEME.background}"/>${cells.join("")}${image}</svg>`;
}

function cellSvg(cell: IBufferCell): string {
  const front = THEME.colours[cell.getFgColor() % 8] ?? THEME.foreground;
  const back = THEME.colours[cell.getBgColor() % 8];
  const [ink, paper] = cell.isInverse() ? [back ?? THEME.background, front] : [front, back];
  const ground = paper
    ? `<rect width="${CELL.width}" height="${CELL.height}" fill="${paper}" shape-rendering="crispEdges"/>`
    : "";
  const character = cell.getChars().trim();
  const opacity = `opacity="${cell.isDim() ? 0.55 : 1}"`;
  if (character === "") return ground;
  if (character in STROKES) return `${ground}<path d="${STROKES[character]}" fill="none" stroke="${ink}" ${opacity}/>`;
  const weight = cell.isBold() ? "bold" : "normal";
  return `${ground}<text y="14" fill="${ink}" font-weight="${weight}" ${opacity}>&#${character.codePointAt(0)};</text>`;
}

const cellAt = (column: number, row: number): string =>
  `translate(${MARGIN + column * CELL.width} ${MARGIN + row * CELL.height})`;
