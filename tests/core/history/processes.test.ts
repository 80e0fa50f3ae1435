import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { lineTo } from '../../../src/core/history/tree.js';
import { newHistory, scratch } from './fixture.js';

const WRITERS = 4;
const TURNS = 100;

const WRITER = `
  import { mkdirSync, rmdirSync } from 'node:fs';
  import { setTimeout } from 'node:timers/promises';
  import { History } from '../../../src/core/history/history.js';
  const [dir, lock, name] = process.argv.slice(2);
  const history = new History(dir);
  for (let n = 0; n < ${TURNS}; n++) {
    for (let i = 0; i < 3; i++) history.recordRefusal('start_phase', { text: 'x'.repeat(400) }, { code: 'REPO_BUSY' });
    for (;;) try { mkdirSync(lock); break; } catch { await setTimeout(1); }
    const checkpoint = { label: name, phase: name, capsule: name + n + ' '.repeat(9000) };
    history.append(history.prepare({ tool: 'checkpoint', args: {}, result: {}, label: name, changes: [], checkpoint }));
    rmdirSync(lock);
    await setTimeout(0);
  }
`;

test('turns under a lock and refusals without it make one unbroken line', async () => {
  const { dir, history, records } = newHistory();
  const root = scratch();
  const outfile = join(root, 'writer.mjs');
  const resolveDir = fileURLToPath(new URL('.', import.meta.url));
  await build({ stdin: { contents: WRITER, resolveDir }, bundle: true, platform: 'node', format: 'esm', outfile });
  const names = Array.from({ length: WRITERS }, (_, n) => `writer${n}-`);
  await Promise.all(
    names.map((name) => promisify(execFile)(process.execPath, [outfile, dir, join(root, 'lock'), name])),
  );

  const tree = history.tree();
  expect(readdirSync(dir).filter((name) => name.endsWith('.jsonl'))).toHaveLength(1);
  expect(records()[0].type).toBe('meta');
  expect(lineTo(tree, history.head().entry)).toHaveLength(WRITERS * TURNS);
  expect(tree.statuses).toHaveLength(WRITERS * TURNS * 3);
  expect(names.map((name) => history.latestCapsule(name).text.trim())).toEqual(names.map((name) => name + (TURNS - 1)));
}, 60_000);
