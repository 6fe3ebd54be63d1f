import { distance } from "fastest-levenshtein";

/** Popular apps whose package does not spell their name. The first one installed is meant. */
const ALIASES = new Map(
  Object.entries({
    amazon: ["com.amazon.mShop.android.shopping"],
    cashapp: ["com.squareup.cash"],
    clock: ["com.google.android.deskclock", "com.android.deskclock", "com.sec.android.app.clockpackage"],
    drive: ["com.google.android.apps.docs"],
    docs: ["com.google.android.apps.docs.editors.docs"],
    facebook: ["com.facebook.katana", "com.facebook.lite"],
    files: ["com.google.android.documentsui", "com.android.documentsui", "com.google.android.apps.nbu.files"],
    firefox: ["org.mozilla.firefox"],
    gmail: ["com.google.android.gm"],
    google: ["com.google.android.googlequicksearchbox"],
    googlemaps: ["com.google.android.apps.maps"],
    googleplay: ["com.android.vending"],
    messages: ["com.google.android.apps.messaging", "com.samsung.android.messaging", "com.android.messaging"],
    messenger: ["com.facebook.orca"],
    phone: ["com.google.android.dialer", "com.android.dialer", "com.samsung.android.dialer"],
    playstore: ["com.android.vending"],
    signal: ["org.thoughtcrime.securesms"],
    spotify: ["com.spotify.music"],
    telegram: ["org.telegram.messenger"],
    threads: ["com.instagram.barcelona"],
    tiktok: ["com.zhiliaoapp.musically", "com.ss.android.ugc.trill"],
    twitter: ["com.twitter.android"],
    uber: ["com.ubercab"],
    ubereats: ["com.ubercab.eats"],
    x: ["com.twitter.android"],
  }),
);
const ALIASED = new Set([...ALIASES.values()].flat());

/** Parts of a package that name a domain or the platform, not the app. */
const FILLER = new Set([
  "com",
  "org",
  "net",
  "io",
  "example",
  "android",
  "google",
  "samsung",
  "sec",
  "miui",
  "app",
  "apps",
]);

/** A name without case, spacing, punctuation or invisible characters. */
export function nameKey(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}+]/gu, "");
}

/**
 * The packages that a name surely means. A package must spell the whole name and nothing else: "Messenger" is not
 * org.telegram.messenger, nor "Instagram" com.instagram.barcelona.
 */
export function packagesNamed(name: string, installed: readonly string[]): string[] {
  if (installed.includes(name)) return [name];
  const key = nameKey(name);
  const alias = ALIASES.get(key)?.find((id) => installed.includes(id));
  const spelled = installed.filter((id) => key !== "" && !ALIASED.has(id) && spells(id, key));
  return alias ? [alias, ...spelled] : spelled;
}

/** The few names or packages most like `name`, to offer instead of it. */
export function nearestNames(name: string, known: readonly string[]): string[] {
  const key = nameKey(name);
  const score = (candidate: string) => (nameKey(candidate).includes(key) ? 0 : distance(key, spelledName(candidate)));
  return [...new Set(known)].sort((a, b) => score(a) - score(b)).slice(0, 8);
}

/** A rewritten app often keeps its name and gains a digit, as com.android.calculator2 did. */
function spells(id: string, key: string): boolean {
  return [key, `${key}2`].includes(spelledName(id));
}

function spelledName(id: string): string {
  return nameKey(
    id
      .split(".")
      .filter((part) => !FILLER.has(part))
      .join(""),
  );
}
