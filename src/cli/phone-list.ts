import type { PhoneInfo } from "../phone/phone.ts";
import { infoOf, Phones } from "../phone/phones.ts";
import { readSettings } from "../settings/settings.ts";

export interface PhoneList {
  phones: PhoneInfo[];
  problems: string[];
}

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
