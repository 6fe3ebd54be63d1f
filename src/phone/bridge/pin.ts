export const PHONE_HARNESS_VERSION = "0.3.2";
