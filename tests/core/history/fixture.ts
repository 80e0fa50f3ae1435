import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { History } from '../../../src/core/history/history.js';

export function scratch() {
  const root = mkdtempSync(join(tmpdir(), 'phaseline-history-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  return root;
}

export function entryInput(label, more = {}) {
  return { tool: 'update_phase', args: { phase_id: 'a' }, result: { status: 'pending' }, label, changes: [], ...more };
}

export function newHistory() {
  const dir = join(scratch(), 'history');
  const history = new History(dir);
  const file = () => join(dir, `${history.head().session}.jsonl`);
  const add = (label, more) => {
    const turn = history.prepare(entryInput(label, more));
    history.append(JSON.parse(JSON.stringify(turn)));
    return turn.turnId;
  };
  const note = (capsule, phase) => add(`checkpoint ${capsule}`, { checkpoint: { label: capsule, capsule, phase } });
  const refuse = (decisions) =>
    history.recordRefusal('start_phase', { phase_id: 'a' }, { code: 'PHASE_LOCKED' }, decisions);
  /** Throws unless every line is JSON. */
  const records = () =>
    readFileSync(file(), 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { dir, history, file, add, note, refuse, records };
}
