/** "Booking.com" is a name. */
export const DOMAIN_ENDING = /(?<=^[^.]+)\.(com|net|org|io|co|ai|fm|tv)$/i;
const PACKAGE_ID = /^\w+(\.[\w-]+)+$/;

/** Whether what the owner wrote is an app's id, rather than the name that people see. */
export function isPackageId(entry: string): boolean {
  return PACKAGE_ID.test(entry) && !DOMAIN_ENDING.test(entry);
}
