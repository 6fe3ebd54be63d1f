export interface MacPermissions {
  /** The executable that macOS asks about: that of the app which started this process tree. */
  program: string;
  accessibility: boolean;
  screenRecording: boolean;
}

/** What one process can reach. A Gateway works this out for itself, since its PATH and app are not the terminal's. */
export interface HostFacts {
  /** Absent on Windows. */
  uid?: number;
  found: Record<"python" | "adb" | "uv", boolean>;
  mac?: MacPermissions;
}
