import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

const DEFAULTS = { status: 'pending', depends_on: [], parallel: false, file_scope: [], verify: [], attempts: 0 };

export function planOf(fields) {
  const phases = fields.map((phase) => ({ name: phase.id, ...DEFAULTS, extra: {}, ...phase }));
  return { phases, byId: new Map(phases.map((phase) => [phase.id, phase])) };
}

/** A temporary folder with these files. What is neither text nor bytes is written as JSON. */
export function folderWith(files) {
  const dir = mkdtempSync(join(tmpdir(), 'phaseline-formats-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    const raw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(dir, name), raw ? content : JSON.stringify(content));
  }
  return dir;
}
