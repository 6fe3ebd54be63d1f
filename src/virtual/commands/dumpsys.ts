import { type Program, print } from "../shell/process.ts";
import type { Page } from "../ui/page.ts";
import type { Ui } from "../ui/ui.ts";
import { formatRect } from "../ui/view.ts";
import { focusedWindow } from "../ui/windows.ts";
import { formatSize } from "./system.ts";

/** The lines that drivers read, laid out as on Android 14. */
export const dumpsys: Program = async ([service, section], process) => {
  const { device } = process;
  await device.conditions.spend("dumpsys");
  const { ui } = device;
  if (service === "power") return print(process, ...power(ui));
  if (service === "display")
    return print(process, "DISPLAY MANAGER (dumpsys display)", `    mCurrentOrientation=${ui.rotation}`);
  if (service === "activity") return print(process, ...activities(ui));
  if (service === "input_method") return print(process, ...inputMethod(ui));
  if (service === "window") {
    const sections = Object.entries({ policy, displays, windows }).filter(([name]) => name.startsWith(section ?? ""));
    return print(process, ...sections.flatMap(([, lines]) => [...lines(ui), ""]));
  }
  process.stderr(`Can't find service: ${service}\n`);
  return 0;
};

function activityRecord({ app, activity }: Page): string {
  return `ActivityRecord{a9cf40f u0 ${app.package}/${activity} t8}`;
}

function appWindow({ app, activity }: Page): string {
  return `Window{193671d u0 ${app.package}/${activity.replace(/^\./, `${app.package}.`)}}`;
}

function power(ui: Ui): string[] {
  return [
    "POWER MANAGER (dumpsys power)",
    "",
    "Power Manager State:",
    "  mDirty=0x0",
    `  mWakefulness=${ui.asleep ? "Asleep" : "Awake"}`,
    "  mWakefulnessChanging=false",
    "  mIsPowered=true",
    `  mHoldingDisplaySuspendBlocker=${!ui.asleep}`,
  ];
}

function policy(ui: Ui): string[] {
  return [
    "WINDOW MANAGER POLICY STATE (dumpsys window policy)",
    "    KeyguardServiceDelegate",
    `      showing=${ui.locked}`,
    "      occluded=false",
    `      secure=${ui.locked}`,
    `      screenState=SCREEN_STATE_${ui.asleep ? "OFF" : "ON"}`,
    `      interactiveState=INTERACTIVE_STATE_${ui.asleep ? "SLEEP" : "AWAKE"}`,
  ];
}

function displays(ui: Ui): string[] {
  const { physical, override } = ui.display;
  const base = override ? ` base=${formatSize(override)} 420dpi` : "";
  const current = formatSize(ui.size);
  const focus = ui.locked ? "Window{5d1c2e7 u0 NotificationShade}" : ui.asleep ? "null" : appWindow(ui.top);
  const focusLines = [`  mCurrentFocus=${focus}`, `  mFocusedApp=${activityRecord(ui.top)}`];
  return [
    "WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)",
    "  Display: mDisplayId=0 (organized)",
    `    init=${formatSize(physical)} 420dpi mMinSizeOfResizeableTaskDp=220${base} cur=${current} app=${current}`,
    "  mLayoutSeq=242",
    ...(ui.conditions.faults.noFocusLines ? [] : focusLines),
    "",
    "  DisplayPolicy",
    `    mAwake=${!ui.asleep} mScreenOnEarly=${!ui.asleep} mScreenOnFully=${!ui.asleep}`,
    `    mShowingDream=false mDreamingLockscreen=${ui.locked}`,
    `    isKeyguardShowing=${ui.locked}`,
    "  DisplayRotation",
    `    mRotation=${ui.rotation} mDeferredRotationPauseCount=0`,
  ];
}

/** Since Android 11 this section does not say which window has the focus. */
function windows(ui: Ui): string[] {
  const { top } = ui;
  const shown = !ui.locked && !ui.asleep;
  const secure = top.screen.secure ? " SECURE" : "";
  return [
    "WINDOW MANAGER WINDOWS (dumpsys window windows)",
    "  Window #0 Window{8a41f07 u0 StatusBar}:",
    "    mOwnerUid=10172 showForAllUsers=true package=com.android.systemui appop=NONE",
    "    mHasSurface=true isReadyForDisplay()=true mWindowRemovalAllowed=false",
    "  Window #1 Window{3bef86c u0 InputMethod}:",
    "    mOwnerUid=10142 showForAllUsers=false package=com.android.inputmethod.latin appop=NONE",
    "    mAttrs={(0,0)(fillxfill) gr=BOTTOM CENTER_VERTICAL sim={adjust=pan} ty=INPUT_METHOD fmt=TRANSPARENT",
    "      fl=NOT_FOCUSABLE LAYOUT_IN_SCREEN SPLIT_TOUCH HARDWARE_ACCELERATED}",
    `    isVisible=${ui.keyboard}`,
    `  Window #2 ${appWindow(top)}:`,
    `    mOwnerUid=10160 showForAllUsers=false package=${top.app.package} appop=NONE`,
    "    mAttrs={(0,0)(fillxfill) sim={adjust=resize} ty=BASE_APPLICATION",
    `      fl=LAYOUT_IN_SCREEN${secure} LAYOUT_INSET_DECOR SPLIT_TOUCH HARDWARE_ACCELERATED}`,
    `    mActivityRecord=${activityRecord(top)}`,
    `    mHasSurface=${shown} isReadyForDisplay()=${shown} mWindowRemovalAllowed=false`,
    `    Frames: frame=${formatRect(focusedWindow(ui).root.frame)} insetsChanged=false`,
    `    mForceSeamlesslyRotate=false seamlesslyRotate: pending=null    isOnScreen=${shown}`,
    `    isVisible=${shown}`,
    "",
    "  mTopFocusedDisplayId=0",
    `  imeLayeringTarget in display# 0 ${appWindow(top)}`,
    `  imeInputTarget in display# 0 ${appWindow(top)}`,
    `  mDisplayFrozen=false windows=0 client=false apps=0  mRotation=${ui.rotation}  mLastOrientation=-1`,
  ];
}

function activities(ui: Ui): string[] {
  const record = activityRecord(ui.top);
  const resumed = !ui.locked && !ui.asleep;
  return [
    "ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)",
    "Display #0 (activities from top to bottom):",
    `  * Task{7c1e0b2 #8 type=standard A=10160:${ui.top.app.package} U=0 visible=${resumed} mode=fullscreen}`,
    resumed ? `    topResumedActivity=${record}` : `    mLastPausedActivity: ${record}`,
    `    * Hist  #0: ${record}`,
    "",
    `  ResumedActivity: ${record}`,
    "",
    "ActivityTaskSupervisor state:",
    `  mFocusedApp=${record}`,
    "  KeyguardController:",
    `    mKeyguardShowing=${ui.locked}`,
  ];
}

function inputMethod(ui: Ui): string[] {
  const { focus, app } = ui.page;
  const inputType = !focus ? "0" : focus.password ? "81" : focus.multiline ? "20001" : "1";
  return [
    "Current Input Method Manager state:",
    "  mCurMethodId=com.android.inputmethod.latin/.LatinIME",
    `  mShowRequested=${ui.keyboard} mShowExplicitlyRequested=false mShowForced=false mInputShown=${ui.keyboard}`,
    "",
    "Input method service state for com.android.inputmethod.latin.LatinIME@5f2a1c8:",
    `  mDecorViewVisible=${ui.keyboard} mDecorViewWasVisible=false mWindowVisible=${ui.keyboard} mInShowWindow=false`,
    "  mInputEditorInfo:",
    `    inputType=0x${inputType} imeOptions=0x0 privateImeOptions=null`,
    `    hintText=${focus?.hint ?? "null"} label=null`,
    `    packageName=${app.package} autofillId=null fieldId=${focus ? 2131230901 : -1} fieldName=null`,
  ];
}
