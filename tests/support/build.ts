/** Tests of the command and the plugin run what users run: the bundle. */
export default async function build() {
  await import("../../build.config.ts");
}
