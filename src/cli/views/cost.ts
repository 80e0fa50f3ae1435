// What agents reported of their tokens and cost, in short.

import type { Usage } from '../../plan/audit-record.js';
import { dollars, tokensOf } from '../../plan/usage.js';

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

/** The cost, or else the tokens; nothing when neither was reported. */
export function costOrTokens(usage: Usage = {}): string {
  if (usage.cost_usd) return dollars(usage.cost_usd);
  return tokensOf(usage) > 0 ? `${COMPACT.format(tokensOf(usage))} tokens` : '';
}

export function usageLine({ cost_usd, input_tokens = 0, output_tokens = 0 }: Usage): string {
  const tokens = `${COMPACT.format(input_tokens)} tokens in, ${COMPACT.format(output_tokens)} out`;
  return [cost_usd && dollars(cost_usd), input_tokens + output_tokens > 0 && tokens].filter(Boolean).join(', ');
}
