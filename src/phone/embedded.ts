import { startVirtualPhone } from "../virtual/serve.ts";
import { directSource } from "./android/direct.ts";
import type { PhoneSource } from "./phone.ts";

/** A virtual phone inside this process, reached with no adb program. */
export async function embeddedPhone(id: string): Promise<PhoneSource> {
  const phone = await startVirtualPhone({ profile: "instant" });
  const source = directSource({ id, port: phone.port });
  return {
    list: () => source.list(),
    async close() {
      await source.close();
      await phone.close();
    },
  };
}
