import { type Event, parseEvents, YAMLException } from 'js-yaml';
import { LIMITS } from '../../plan/limits.js';
import { YamlFault, YamlOverLimit } from './faults.js';

/** The parser holds every token at once, so a source with more of them than this would exhaust memory. */
const MOST_TOKENS = 1_000_000;

export const tooDeep = (): Error => new YamlOverLimit(`is nested more than ${LIMITS.yamlDepth} levels deep`);

/** js-yaml's events for lines that begin at `base` in their file. */
export function eventsOf(source: string, base: number): Event[] {
  if (source.length > MOST_TOKENS) {
    const token = /[,[{]|[:?-]\s/g;
    for (let count = 0; token.test(source); count++) {
      if (count > MOST_TOKENS) throw new YamlOverLimit('holds more than a million values in one place');
    }
  }
  try {
    return parseEvents(source, { maxDepth: 2 * LIMITS.yamlDepth });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    if (error.reason.includes('maxDepth')) throw tooDeep();
    const fix = 'Check the indentation, colons, quotes and brackets here and on the line above.';
    const offset = base + Math.min(error.mark?.position ?? 0, source.trimEnd().length);
    throw new YamlFault(offset, `The YAML is broken (${error.reason}). ${fix}`);
  }
}
