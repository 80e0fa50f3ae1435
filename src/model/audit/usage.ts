import type { Usage } from './record.js';

export const FIGURES = ['seconds', 'input_tokens', 'output_tokens', 'cost_usd'] as const;

/** Applies `merge` to each figure that either side has. One that neither has stays unknown, which is not zero. */
export function mergeFigures(a: Usage, b: Usage, merge: (a: number, b: number) => number): Usage {
  const known = FIGURES.filter((key) => (a[key] ?? b[key]) !== undefined);
  return Object.fromEntries(known.map((key) => [key, Number(merge(a[key] ?? 0, b[key] ?? 0).toFixed(9))]));
}

export function addUsage(a: Usage = {}, b: Usage = {}): Usage {
  const models = new Set([a.model, b.model].flatMap((names) => (names ? names.split(', ') : [])));
  return { ...mergeFigures(a, b, (x, y) => x + y), ...(models.size > 0 && { model: [...models].join(', ') }) };
}

/** Of two reports of one attempt's totals, each figure as it was last given. */
export function latestUsage(earlier: Usage | undefined, later: Usage | undefined): Usage | undefined {
  const given = Object.entries(later ?? {}).filter(([, value]) => value !== undefined);
  return earlier ? { ...earlier, ...Object.fromEntries(given) } : later;
}

export function tokensOf({ input_tokens = 0, output_tokens = 0 }: Usage): number {
  return input_tokens + output_tokens;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

export function time(seconds: number): string {
  if (seconds < 120) return `${Math.round(seconds * 10) / 10} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 360) / 10} h`;
}

/** Empty when nothing was reported. */
export function spent(usage: Usage = {}): string {
  const { seconds, cost_usd } = usage;
  const tokens = tokensOf(usage);
  return [seconds && time(seconds), tokens && `${tokens.toLocaleString('en')} tokens`, cost_usd && dollars(cost_usd)]
    .filter(Boolean)
    .join(', ');
}
