export type Environment = Record<string, string>;

const CREDENTIAL_NAMES = [
  /TOKEN(?!IZER)|SECRET|PASSW(OR)?D|PASSPHRASE|PASSCODE|CREDENTIAL|COOKIE|BEARER|AUTHORIZATION|WEBHOOK/,
  /(KEYS?|(?<!BY)PASS|_PWD)\d*(_|$)|APIKEY|CONNECTION_?STRING|^(BW|OP)_SESSION/,
  // These count only as words of their own, unlike in PATH or AUTHOR.
  /(^|_)(PW|PAT|PIN|O?AUTH|CREDS?|JWT|DSN|T?OTP)\d*(_|$)/,
];
const CREDENTIAL_VALUES = [
  /:\/\/[^\s/:]*:(?!\d+\/)\S+@/, // scheme://user:password@host
  /https?:\/\/[^\s/]+@/i, // A token in the place of the user.
  /[?&;\s](password|pwd|(\w+_)?(token|secret)|api_?key)=/i, // A parameter of a URL or a connection string.
];
// What Python needs to start and to tell the local time.
const NEEDED_WHEN_CONFINED = /^(HOME|PATH|LANG|LC_\w+|TZ|LD_LIBRARY_PATH|PHONE_HARNESS_\w+)$/;

/** What a script sees of this process's environment. */
export function scriptEnvironment(
  { client, workspace }: { client: string; workspace: string },
  confined: boolean,
  source: NodeJS.ProcessEnv = process.env,
): Environment {
  const kept = Object.entries(source as Environment).filter(([name, value]) => isKept(name, value, confined));
  return { ...Object.fromEntries(kept), PH_AGENT_WORKSPACE: workspace, PH_CLIENT: client };
}

function isKept(rawName: string, value: string, confined: boolean): boolean {
  const name = rawName.replace(/(?<=[a-z])(?=[A-Z])|\W/g, "_").toUpperCase();
  const isCredential =
    CREDENTIAL_NAMES.some((pattern) => pattern.test(name)) || CREDENTIAL_VALUES.some((pattern) => pattern.test(value));
  // A credential can have any name, so a confined script gets only names that we know.
  if (confined) return NEEDED_WHEN_CONFINED.test(name) && !isCredential;
  return name.startsWith("PHONE_HARNESS_") || !(isCredential || name.startsWith("OPENCLAW_"));
}
