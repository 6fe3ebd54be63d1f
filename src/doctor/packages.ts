import type { Finding } from "./check.ts";
import { byRunning, type Command } from "./commands.ts";
import { onPath } from "./host-facts.ts";

export type Program = "python" | "adb" | "uv" | "tesseract";

export const DOWNLOADS: Record<Program, string> = {
  python: "https://www.python.org/downloads/",
  adb: "https://developer.android.com/tools/releases/platform-tools",
  uv: "https://docs.astral.sh/uv/getting-started/installation/",
  tesseract: "https://tesseract-ocr.github.io/tessdoc/Installation.html",
};

const asUser = (line: string): Command => ({ words: line.split(" ") });
const asRoot = (line: string): Command => ({ ...asUser(line), asRoot: true });

// One unreachable repository fails the update, though the package may come from another.
const apt = (name: string): Command[] => [
  { ...asRoot("apt-get update"), optional: true },
  asRoot(`apt-get install -y ${name}`),
];
const dnf = (name: string): Command[] => [asRoot(`dnf install -y ${name}`)];
const pacman = (name: string): Command[] => [asRoot(`pacman -S --needed --noconfirm ${name}`)];
const brew = (name: string): Command[] => [asUser(`brew install ${name}`)];
const winget = (id: string): Command[] => [
  asUser(`winget install --exact --id ${id} --accept-source-agreements --accept-package-agreements`),
];

/** By package manager. The system's own come first, since Homebrew has no adb for Linux. */
const RECIPES: Record<string, Record<Program, Command[]>> = {
  "apt-get": {
    python: apt("python3"),
    adb: apt("adb"),
    // Debian and Ubuntu do not package uv. What pipx recommends would be 50 more packages.
    uv: [...apt("--no-install-recommends pipx"), asUser("pipx install uv"), asUser("pipx ensurepath")],
    tesseract: apt("tesseract-ocr"),
  },
  dnf: { python: dnf("python3"), adb: dnf("android-tools"), uv: dnf("uv"), tesseract: dnf("tesseract") },
  pacman: {
    python: pacman("python"),
    adb: pacman("android-tools"),
    uv: pacman("uv"),
    tesseract: pacman("tesseract tesseract-data-eng"),
  },
  brew: {
    python: brew("python"),
    adb: brew("--cask android-platform-tools"),
    uv: brew("uv"),
    tesseract: brew("tesseract"),
  },
  winget: {
    python: winget("Python.Python.3.13"),
    adb: winget("Google.PlatformTools"),
    uv: winget("astral-sh.uv"),
    tesseract: winget("UB-Mannheim.TesseractOCR"),
  },
};

/** How to get a program with the package manager that this computer has. */
export function byInstalling(program: Program): Pick<Finding, "fix" | "remedy"> {
  const recipes = Object.entries(RECIPES).find(([manager]) => onPath(manager))?.[1];
  return recipes ? byRunning(recipes[program]) : { fix: `Install it from ${DOWNLOADS[program]}` };
}
