import { describe } from 'vitest';
import { playAll } from './play.js';

// These need a sandbox that works, and fail without one: each entry must record it.
describe.runIf(process.platform === 'linux')('in the sandbox, the promises hold against agents that misbehave', () =>
  playAll([
    { agent: 'claude', sandbox: 'auto', jobs: 2, offset: 3000 },
    { agent: 'command', sandbox: 'strict', jobs: 1, offset: 4000, flags: ['--repairs', '2'] },
  ]),
);
