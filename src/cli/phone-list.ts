import type { PhoneList } from "../contracts/state.ts";
import { messageOf } from "../errors.ts";
import { infoOf, Phones } from "../phone/phones.ts";
import { readSettings } from "../settings/settings.ts";

export async function withPhones<Result>(use: (phones: Phones) => Promise<Result>): Promise<Result> {
  const phones = new Phones(readSettings);
  return use(phones).finally(() => phones.close());
}

export function listPhones(): Promise<PhoneList> {
  return withPhones(async (directory) => {
    const { phones, problems } = await directory.list();
    return { phones: phones.map(infoOf), problems };
  });
}

/** For a view that must open even when the settings are corrupt. */
export const listPhonesOrProblem = (): Promise<PhoneList> =>
  listPhones().catch((error: unknown) => ({ phones: [], problems: [messageOf(error)] }));
