import { HarnessError } from "../../errors.ts";
import { isFocusedField, type Point, type UiNode } from "../../phone/phone.ts";
import { contains } from "../geometry.ts";

const HAND_BACK = "Ask the user to type the password. The owner can lift this rule for a phone (allowPasswords).";

/** Some apps put a password field's real text in the tree, and Android shows the last character typed. */
export function maskPasswords(nodes: UiNode[]): UiNode[] {
  return nodes.map((node) =>
    node.password && node.text !== node.hint ? { ...node, text: "•".repeat(node.text.length) } : node,
  );
}

export function refusePasswordTyping(nodes: UiNode[], typed: string): void {
  const passwords = nodes.filter((node) => node.password);
  if (passwords.length === 0) return;
  if (passwords.some((node) => node.focused)) refuse(`The focused field is a password field. ${HAND_BACK}`);
  if (!nodes.some(isFocusedField)) {
    refuse("No field has the focus, and a password field on this screen could take it. Tap the field to type in.");
  }
  if (movesFocus(typed)) {
    refuse("A line break or tab in this text could move the focus to a password field. Fill one field at a time.");
  }
}

export function refusePasswordField(): never {
  refuse(`That is a password field. ${HAND_BACK}`);
}

/** Whether more text follows an Enter or a Tab, and so may land in another field. */
export function movesFocus(typed: string): boolean {
  return /[\t\r\n][^\t\r\n]/.test(typed);
}

/** Whether a tap here is on an ordinary field, with no password field under it or holding the focus. */
export function focusesPlainField(nodes: UiNode[], point: Point): boolean {
  const hit = nodes.findLast((node) => (node.clickable || node.editable) && contains(node, point));
  const risky = nodes.some((node) => node.password && (node.focused || contains(node, point)));
  return Boolean(hit?.editable && hit.enabled) && !risky;
}

function refuse(why: string): never {
  throw new HarnessError(`Nothing was typed. ${why}`, "PermissionError");
}
