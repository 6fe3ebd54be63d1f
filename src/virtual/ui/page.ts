import type { Faults } from "../conditions.ts";
import { type App, findScreen, type Screen } from "./apps.ts";
import type { Motion } from "./motion.ts";
import type { Field, Selection } from "./view.ts";

/** A screen that is open. */
export interface Page {
  id: string;
  app: App;
  screen: Screen;
  activity: string;
  openedAt: number;
  scroll: number;
  fling?: Motion;
  /** How many bands have arrived. */
  loaded: number;
  loading: boolean;
  focus?: Field;
  selection: Selection;
}

export function newPage(id: string, faults: Faults, activityBelow = ""): Page {
  const { app, screen } = findScreen(id);
  const launcher = app.launchers.find((entry) => entry.screen === id);
  return {
    id,
    app,
    screen,
    activity: screen.activity ?? launcher?.activity ?? activityBelow,
    openedAt: performance.now(),
    scroll: 0,
    loaded: screen.lazy && faults.lazyLoading ? 0 : Number.POSITIVE_INFINITY,
    loading: false,
    selection: { start: 0, end: 0 },
  };
}
