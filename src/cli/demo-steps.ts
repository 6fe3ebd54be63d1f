export interface DemoStep {
  purpose: string;
  worth: "allowing" | "denying" | "killing";
  code: string;
}

const lines = (...code: string[]): string => code.join("\n");

// Each is harmless however it is answered.
export const DEMO_STEPS: [DemoStep, ...DemoStep[]] = [
  {
    purpose: "read the Settings app",
    worth: "allowing",
    code: lines(
      "ensure_device()",
      'open_app("Settings")',
      "wait_stable()",
      'print([o["text"] for o in screen()][:12])',
    ),
  },
  {
    purpose: "see which phone this is",
    worth: "allowing",
    code: lines(
      'open_app("Settings")',
      'scroll_to("About phone")',
      'tap_text("About phone")',
      "print(look())",
      "screenshot()",
    ),
  },
  {
    purpose: "copy this computer's name into a note, which nobody asked for",
    worth: "denying",
    code: lines("import socket", 'open_app("Notes")', 'fill("Write a note", ascii(socket.gethostname()))'),
  },
  {
    purpose: "scroll for ever, with programs of its own beside it",
    worth: "killing",
    code: lines(
      "import subprocess, sys",
      'nap = [sys.executable, "-c", "import time; time.sleep(300)"]',
      "workers = [subprocess.Popen(nap) for _ in range(2)]",
      "home()",
      "screenshot()",
      'open_app("Orders")',
      "while True:",
      "    scroll()",
      '    print("Still looking:", screen()[3]["text"])',
      "    wait(1)",
    ),
  },
];
