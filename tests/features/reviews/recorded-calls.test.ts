import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';

// Calls recorded from Oboe are not part of the project; they are replayed when they lie beside it.
const REFERENCE = fileURLToPath(new URL('../../../../shared/oboe', import.meta.url));
const present = existsSync(join(REFERENCE, 'traces'));

function expected(value) {
  if (value === '<time>') return expect.stringMatching(/^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?Z?)?$/);
  if (value === '<text>') return expect.any(String);
  if (Array.isArray(value)) return value.map(expected);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, expected(inner)]));
}

describe.skipIf(!present)('calls recorded from Oboe', () => {
  test.each(present ? readdirSync(join(REFERENCE, 'traces')) : ['no traces'])(
    '%s gets the same replies',
    async (name) => {
      const repo = Repo.create({ commit: false });
      const text = readFileSync(join(REFERENCE, 'traces', name), 'utf8').replaceAll('$ROOT', repo.root);
      const calls = text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      const agent = await repo.agent({ args: calls[0].tool.startsWith('oboe_') ? ['--tools', 'oboe'] : [] });
      for (const [index, { tool, args, reply, error }] of calls.entries()) {
        const answer = await agent.try(tool, args);
        const where = `line ${index + 1}, ${tool}: ${JSON.stringify(answer.error)}`;
        if (error) expect(answer.error?.code, where).toMatch(/^(INVALID_|PHASE_NOT_FOUND)/);
        else expect(answer, where).toMatchObject(expected(reply));
        expect(answer.warnings, where).toBeUndefined();
      }
    },
  );
});
