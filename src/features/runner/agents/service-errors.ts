/** Why an agent could not work, when that is no fault of the work. A `limit` passes by itself, as an outage does. */
export type ServiceError = { is: 'limit' | 'login'; message: string; until?: number };

const LOGIN =
  /not (?:logged|signed) in|(?:log|sign) ?in again|\/login|unauthori[sz]ed|unauthenticated|authenticat(?:e|ion)|ProviderAuth|api[ _-]?key|missing environment variable|token (?:has )?expired/i;
const LIMIT =
  /(?:usage|rate|spend)[ _-]?limit|hit your .{0,20}limit|quota|too many requests|credit balance|out of credits/i;
const OUTAGE =
  /overloaded|at capacity|high demand|unavailable|stream disconnected|fetch failed|error sending request|(?:unable to|cannot) connect|connection (?:error|refused|reset|failed)|request timed out|E(?:CONN[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN)/i;

const UNITS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const SPAN = /(\d+(?:\.\d+)?) ?(ms|[dhms])[a-z]*/gi;

function afterSpan(text: string, now: number): number | undefined {
  const span = /(?:again|retry|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+[, ]*)+)/i.exec(text)?.[1] ?? '';
  const parts = [...span.matchAll(SPAN)].map(
    ([, count, unit = '']) => Number(count) * (UNITS[unit.toLowerCase()] ?? 0),
  );
  return parts.length > 0 ? parts.reduce((sum, part) => sum + part, now) : undefined;
}

/** The programs tell local time, cut to the minute. */
function atClock(text: string, now: number): number | undefined {
  const clock = /(?:again|resets?)(?: at)? (?:([a-z]{3} \d+)[a-z]*,? (?:(\d{4}) |at )?)?(\d\d?)(?::(\d\d))? ?([ap])m/i;
  const [, day, year = new Date(now).getFullYear(), hour, minute = 0, half] = clock.exec(text) ?? [];
  if (!half) return undefined;
  const time = new Date(day ? `${day} ${year}` : now);
  time.setHours((Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0), Number(minute) + 1, 0, 0);
  // A time that has only just passed is a reset that is late, not tomorrow's.
  if (!day && time.getTime() < now - 3_600_000) time.setDate(time.getDate() + 1);
  return time.getTime() || undefined;
}

/** Judges a program's own error, never the words of its model. Undefined for any other kind of error. */
export function serviceErrorIn(message: string, known?: number, now = Date.now()): ServiceError | undefined {
  const status = known ?? Number(/(?:status|error):? \(?([45]\d\d)\b/i.exec(message)?.[1]);
  const passes = [402, 408, 429].includes(status) || status >= 500;
  if (status === 401) return { is: 'login', message };
  if (!passes && !LIMIT.test(message) && (status === 403 || LOGIN.test(message))) return { is: 'login', message };
  if (!passes && !LIMIT.test(message) && !OUTAGE.test(message)) return undefined;
  return { is: 'limit', message, until: afterSpan(message, now) ?? atClock(message, now) };
}
