import { describe } from 'vitest';
import { worksAfterInit } from './after-init.js';
import { pnpm, typescript } from './samples.js';

describe('a pnpm monorepo', () => worksAfterInit(pnpm));
describe('TypeScript whose CI checks the types', () => worksAfterInit(typescript));
