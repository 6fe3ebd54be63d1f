const now = Date.now();

export const approval = (changes = {}) => ({
  id: "a1",
  kind: "script",
  who: "main agent",
  phone: "pixel-7",
  askedAt: now,
  expiresAt: now + 300_000,
  code: 'open_app("Settings")\nprint(look())\n',
  phoneOnly: true,
  confined: true,
  reasons: [],
  choices: ["allow-once", "allow-always", "allow-phone-only", "deny"],
  ...changes,
});

const facts = {
  who: "research subagent",
  phone: "pixel-7",
  code: 'open_app("Clock")\ntap_text("Alarm")\nscreenshot()\n',
  confined: false,
  askedAt: now - 13_000,
  startedAt: now - 12_000,
  decision: { answer: "allow-once", by: "chat" },
  output: "found 3 alarms\n",
  calls: [
    { name: "open_app", args: '"Clock"', at: now - 11_900, ms: 412 },
    { name: "tap_text", args: '"Alarm"', at: now - 11_000, ms: 96 },
  ],
  screenshots: [],
};

export const run = (changes = {}) => ({
  ...facts,
  id: "r1",
  state: "running",
  timeoutSeconds: 300,
  processes: [
    { pid: 4100, depth: 0, command: "python3 script", cpuPercent: 12, memoryBytes: 14_000_000 },
    { pid: 4101, depth: 1, command: "sleep 600", cpuPercent: 0, memoryBytes: 900_000 },
  ],
  ...changes,
});

export const entry = (changes = {}) => ({
  ...facts,
  id: "h1",
  outcome: "ok",
  exitCode: 0,
  endedAt: now - 9000,
  notes: [],
  ...changes,
});

export const grant = (changes = {}) => ({
  id: "g1",
  scope: "phone-only",
  who: "main agent",
  phone: "pixel-7",
  since: now,
  ...changes,
});

export const shot = (path, takenAt = now) => ({
  path,
  phone: "pixel-7",
  takenAt,
  bounds: { x: 0, y: 0, w: 1080, h: 2400, id: 0 },
});

export const toggles = (telemetry = {}, classifierAutoRun = {}) => ({
  telemetry: { value: false, source: "default", detail: "Sends one event for each run.", ...telemetry },
  classifierAutoRun: {
    value: false,
    source: "OpenClaw setting",
    detail: "Phone-only scripts run unasked.",
    ...classifierAutoRun,
  },
});

export const idle = (changes = {}) => ({
  cores: [{ id: "c1", client: "openclaw", pid: 4000, connected: true }],
  approvals: [],
  phones: [{ id: "pixel-7", name: "work", kind: "android", model: "Pixel 7", state: "ready" }],
  leases: [],
  runs: [],
  grants: [],
  history: [],
  settings: toggles(),
  paused: false,
  blockedApps: [],
  notices: [],
  ...changes,
});

export const busy = (changes = {}) =>
  idle({
    approvals: [
      approval({
        code: 'import os\nfor name in os.listdir("/home"):\n    type_text(name)  # one each\n',
        phoneOnly: false,
        confined: false,
        reasons: [{ line: 1, text: "imports os" }],
        choices: ["allow-once", "allow-always", "deny"],
      }),
      approval({ id: "a2", who: "nightly job", panelOnly: "a scheduled job has no chat" }),
    ],
    phones: [
      ...idle().phones,
      {
        id: "cloud-1",
        kind: "cloud-android",
        model: "Cloud",
        state: "ready",
        expiresAt: now + 870_000,
        billedPerMinute: true,
      },
    ],
    leases: [
      {
        id: "pixel-7",
        holder: "research subagent",
        runId: "r1",
        since: now - 12_000,
        reserved: false,
        waiting: [{ holder: "mail agent", runId: "r2", since: now }],
      },
    ],
    runs: [run()],
    grants: [grant(), grant({ id: "g2", scope: "trusted", code: "home()" })],
    history: [
      entry(),
      entry({
        id: "h2",
        outcome: "denied",
        exitCode: null,
        startedAt: undefined,
        calls: [],
        output: "",
        decision: { answer: "deny", by: "panel" },
      }),
    ],
    blockedApps: ["com.example.bank"],
    ...changes,
  });
