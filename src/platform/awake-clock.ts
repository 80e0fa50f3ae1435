// A clock that stands still while the machine sleeps or this process is stopped, for every limit on how long work may take.
// No clock of the system does that everywhere, so a timer ticks, and a long gap between two ticks is taken for a sleep.

const TICK = 250;
/** The most that one gap counts. A process that is merely too busy to tick loses the rest too, which errs towards patience. */
const LONGEST_GAP = 1000;
const SLEEPS_KEPT = 1000;

let awake = 0;
let last = { steady: performance.now(), date: Date.now() };
/** As dates, in milliseconds. */
const sleeps: { from: number; to: number }[] = [];

/** The milliseconds for which this process has been awake. */
export function awakeTime(): number {
  const now = { steady: performance.now(), date: Date.now() };
  awake += Math.min(now.steady - last.steady, LONGEST_GAP);
  // On Linux the steady clock stops with the machine, so only the date shows the sleep.
  const from = last.date + LONGEST_GAP;
  if (now.date > from && sleeps.push({ from, to: now.date }) > SLEEPS_KEPT) sleeps.shift();
  last = now;
  return awake;
}

setInterval(awakeTime, TICK).unref();

/** The milliseconds since a date, such as a file's, less the sleeps that this process has been through. */
export function awakeSince(date: number): number {
  awakeTime();
  return sleeps.reduce((time, { from, to }) => time - Math.max(0, to - Math.max(from, date)), last.date - date);
}

/** `setTimeout` by this clock. `milliseconds` may be infinite, and `renew` starts the count again. */
export function afterAwake(milliseconds: number, expire: () => void): { renew(): void; cancel(): void } {
  let began = awakeTime();
  const wait = (left: number): NodeJS.Timeout => setTimeout(look, Math.min(left, 2 ** 31 - 1));
  const look = (): void => {
    const left = began + milliseconds - awakeTime();
    if (left > 0) timer = wait(left);
    else expire();
  };
  let timer = wait(milliseconds);
  return {
    renew: () => {
      began = awakeTime();
    },
    cancel: () => clearTimeout(timer),
  };
}
