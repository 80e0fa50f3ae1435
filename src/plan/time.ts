/** A time as the files hold it. */
export function toTheSecond(time: string | number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}
