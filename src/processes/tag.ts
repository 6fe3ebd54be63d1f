/** Marks every process of a run. A run's first process also has it as an argument, where environments are hidden. */
export const TAG_VARIABLE = "PH_RUN_TAG";

const TAG = new RegExp(`(?:^|[\\0 ])${TAG_VARIABLE}=([\\w-]+)`);

/** The tag in an environment block or a command line. */
export function tagIn(text: string): string | undefined {
  return TAG.exec(text)?.[1];
}
