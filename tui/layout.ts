export interface Size {
  width: number;
  height: number;
}

/** Below this there is no room to read a script, so nothing is shown and nothing can be allowed. */
export const SMALLEST: Size = { width: 40, height: 14 };

/** What a pane's border and padding take. A screen reader gets a title line in place of them. */
export const frameOf = (screenReader: boolean): Size =>
  screenReader ? { width: 0, height: 1 } : { width: 4, height: 2 };

/** The widths of the dashboard's columns. Without `lists` there is room for one pane at a time. */
export function columnsOf({ width, height }: Size): { lists: number; middle: number; picture: number } {
  if (width < 80 || height < 20) return { lists: 0, middle: width, picture: 0 };
  const lists = Math.min(52, Math.max(36, Math.round(width * 0.29)));
  // A phone is a little under half as wide as it is tall, and a cell is half as wide as it is tall.
  const picture = width < 100 ? 0 : Math.min(Math.round(width * 0.22), Math.round(height * 0.9));
  return { lists, middle: width - lists - picture, picture };
}

/** Deals out rows in turn, on top of the `least` for each, until each has what it wants or none is left. */
export function share(total: number, wants: number[], least = wants.map(() => 1)): number[] {
  const shares = [...least];
  let left = shares.reduce((rest, rows) => rest - rows, total);
  for (let level = 2; left > 0 && wants.some((want) => want >= level); level++) {
    shares.forEach((rows, index) => {
      if (left === 0 || rows >= Math.min(level, wants[index] ?? 0)) return;
      shares[index] = level;
      left--;
    });
  }
  return shares;
}
