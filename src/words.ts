// Words that people put in variables, files and arguments.

export const isYes = (text: string): boolean => /^(1|true|yes|on)$/i.test(text.trim());
export const isNo = (text: string): boolean => /^(0|false|no|off)$/i.test(text.trim());

export function platformOf(text: string): "ios" | "android" | undefined {
  const word = text.trim().toLowerCase();
  if (word === "android") return word;
  return ["ios", "iphone", "ipad"].includes(word) ? "ios" : undefined;
}
