import dedent from "dedent";
import { ADDRESS, APPS, ROUTE, type TaskName } from "./tasks.ts";

export type PythonScripts = Record<TaskName, string>;

const PRINT_SCREEN = 'for o in screen(): print(o["text"])';

/** Both the Phone Harness package and our stock route run these. A dump settles by itself, so no step adds a wait. */
export const PLAIN: PythonScripts = {
  example: dedent`
    ensure_device()
    open_app("Settings")
    wait_stable()
    for o in screen()[:12]: print(o["text"])`,
  navigation: dedent`
    open_app("${APPS.settings}")
    for label in ${JSON.stringify(ROUTE)}:
        tap_text(label, exact=True)
    ${PRINT_SCREEN}`,
  form: formScript("tap_text(label, exact=True); type_text(text)"),
  list: dedent`
    open_app("${APPS.orders}")
    for row in scroll_collect(amount=0.8, end_after=1)["items"]:
        print(row)`,
  screenshot: "screenshot()",
  crowd: PRINT_SCREEN,
};

export const WITH_FILL: PythonScripts = { ...PLAIN, form: formScript("fill(label, text)") };

/** Goes around the package's waiting helpers, as someone who has read its source could. */
export const SHORTCUTS: PythonScripts = {
  example: withoutWaits(PLAIN.example),
  navigation: withoutWaits(PLAIN.navigation),
  form: withoutWaits(PLAIN.form),
  list: dedent`
    send("apps.launch", name="${APPS.orders}")
    rows = []
    while new := [o["text"] for o in screen() if o["text"] not in rows]:
        rows += new
        scroll(amount=0.75)
    for row in rows:
        print(row)`,
  screenshot: PLAIN.screenshot,
  crowd: PLAIN.crowd,
};

function formScript(enter: string): string {
  return dedent`
    open_app("${APPS.form}")
    for label, text in ${JSON.stringify(ADDRESS)}.items():
        ${enter}
    tap_text("Submit")
    ${PRINT_SCREEN}`;
}

function withoutWaits(script: string): string {
  return script.replace("open_app(", 'send("apps.launch", name=').replace("wait_stable()\n", "");
}
