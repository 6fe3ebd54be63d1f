// Controls, format and private-use characters, unassigned ones, every blank but the plain space, and the letters and
// marks that Unicode lets a font draw as nothing.
const INVISIBLE = /(?![ \n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** Spells out, as `\u{HEX}`, whatever a terminal would act on or a reader would miss. Line feeds stay. */
export function visibleText(text: string): string {
  return text.replace(INVISIBLE, spell);
}

/** As `visibleText`, for a name or a label that must stay on one line. */
export function visibleLine(text: string): string {
  return visibleText(text).replaceAll("\n", "\\u{A}");
}

export const spell = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16).toUpperCase()}}`;
