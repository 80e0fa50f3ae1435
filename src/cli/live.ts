import { clip, screenWidth } from './columns.js';
import { errorColour, oneLine } from './terminal.js';
import { duration } from './time.js';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

export function canRedraw(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

/** Spinner lines at the foot of a terminal, one for each thing under way. In a pipe, each change is a plain line. */
export class LiveLines {
  private readonly rows = new Map<string, { text: string; since: number }>();
  private readonly stream = process.stderr;
  private timer: NodeJS.Timeout | undefined;
  private drawn = 0;
  private frame = 0;

  set(key: string, message: string): void {
    const [text, known] = [oneLine(message), this.rows.get(key)];
    if (known?.text === text) return;
    this.rows.set(key, { text, since: known?.since ?? Date.now() });
    if (!canRedraw(this.stream)) this.stream.write(`${text}\n`);
    else this.timer ??= setInterval(() => this.draw(), 100).unref();
  }

  remove(key: string): void {
    this.rows.delete(key);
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

  private draw(): void {
    const spinner = errorColour.cyan(FRAMES[this.frame++ % FRAMES.length]);
    // A line that wrapped or scrolled away could not be erased again.
    const lines = [...this.rows.values()].slice(0, (this.stream.rows || 24) - 2).map(({ text, since }) => {
      const time = duration(Date.now() - since);
      return `${spinner} ${clip(text, screenWidth(this.stream) - time.length - 4)} ${errorColour.dim(time)}\n`;
    });
    this.stream.write(`${this.drawn > 0 ? `\r\x1b[${this.drawn}A\x1b[J` : ''}${lines.join('')}`);
    this.drawn = lines.length;
  }
}
