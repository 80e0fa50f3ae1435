import { describe } from 'vitest';
import { playAll } from './play.js';

describe.runIf(process.platform === 'linux')('without a sandbox, the promises hold against agents that misbehave', () =>
  playAll([
    { agent: 'claude', sandbox: 'off', jobs: 1, offset: 0 },
    { agent: 'claude', sandbox: 'off', jobs: 2, offset: 1000 },
    { agent: 'command', sandbox: 'off', jobs: 2, offset: 2000 },
  ]),
);
