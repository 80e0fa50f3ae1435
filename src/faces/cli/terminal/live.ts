import { clip, duration, errorColour, oneLine, screenWidth } from './output.js';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

export function canRedraw(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

/** `since` is when the row came, and `changed` when its text did. */
type Row = { text: string; since: number; changed: number; remindAfter: number; activity?: string; cost?: string };

const FIRST_REMINDER = 60_000;

function stepOf({ text, activity, since, changed }: Row): string {
  const [taken, isLater] = [Date.now() - changed, changed - since >= 1000];
  return `${text}${isLater && taken >= 5000 ? ` for ${duration(taken)}` : ''}${activity ? ` · ${activity}` : ''}`;
}

function figuresOf({ since, cost }: Row): string {
  return [duration(Date.now() - since), cost].filter(Boolean).join(', ');
}

/**
 * Spinner lines at the foot of a terminal, one for each thing under way. In a pipe, each change is a plain line, and one
 * that lasts is printed again at growing intervals.
 */
export class LiveLines {
  private readonly rows = new Map<string, Row>();
  private readonly stream = process.stderr;
  private timer: NodeJS.Timeout | undefined;
  private drawn = 0;
  private frame = 0;

  /** Without a message, the row goes. */
  set(key: string, message: string | undefined): void {
    if (message === undefined) return void this.rows.delete(key);
    const [text, known, changed] = [oneLine(message), this.rows.get(key), Date.now()];
    if (known?.text === text) return;
    const { since = changed, cost } = known ?? {};
    this.rows.set(key, { text, since, changed, remindAfter: FIRST_REMINDER, cost });
    if (canRedraw(this.stream)) this.timer ??= setInterval(() => this.draw(), 100).unref();
    else {
      this.stream.write(`${text}\n`);
      this.timer ??= setInterval(() => this.remind(), 1000).unref();
    }
  }

  /** What changes too often for a line of its own. */
  detail(key: string, activity = '', cost = ''): void {
    const row = this.rows.get(key);
    if (row) this.rows.set(key, { ...row, activity: clip(oneLine(activity), 200), cost });
  }

  /** Makes room for other output; the lines come back below it. */
  erase(): void {
    if (this.drawn > 0) this.stream.write(`\r\x1b[${this.drawn}A\x1b[J`);
    this.drawn = 0;
  }

  close(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.erase();
  }

  private remind(): void {
    for (const row of this.rows.values()) {
      if (Date.now() - row.changed < row.remindAfter) continue;
      row.remindAfter *= 2;
      this.stream.write(`${stepOf(row)} (${figuresOf(row)})\n`);
    }
  }

  private draw(): void {
    const spinner = errorColour.cyan(FRAMES[this.frame++ % FRAMES.length]);
    // A line that wrapped or scrolled away could not be erased again.
    const lines = [...this.rows.values()].slice(0, (this.stream.rows || 24) - 2).map((row) => {
      const [text, time] = [stepOf(row), figuresOf(row)];
      return `${spinner} ${clip(text, screenWidth(this.stream) - time.length - 4)} ${errorColour.dim(time)}\n`;
    });
    this.stream.write(`${this.drawn > 0 ? `\r\x1b[${this.drawn}A\x1b[J` : ''}${lines.join('')}`);
    this.drawn = lines.length;
  }
}
