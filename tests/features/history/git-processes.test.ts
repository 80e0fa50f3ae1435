// @module-tag slow

import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { startDashboard } from '../../faces/web/dashboard.js';
import { Repo, tempFolder } from '../../support/repo.js';
import { writeScript } from '../../support/watch.js';

const COMMANDS = [
  'rewind start --dry-run',
  'revert p0 --with-dependents --dry-run',
  'report',
  'audit verify',
  'audit --path many/0/last',
  'diff p0',
  'history tree',
];
const VIEWS = { audit: {}, report: {}, turns: {}, panel: { phase_id: 'p0' } };

/** Phases that build on each other and share a file, each landed after a commit of a person's. */
async function projectWith(landings) {
  const phases = Array.from({ length: landings }, (_, n) => ({ id: `p${n}`, depends_on: n > 0 ? [`p${n - 1}`] : [] }));
  const repo = Repo.create({ phases, files: { 'all.txt': '' } });
  const agent = await repo.agent();
  await agent.call('checkpoint', { label: 'start' });
  for (const [n, { id }] of phases.entries()) {
    repo.write(`by-hand/${n}`, id);
    repo.commitAll(`Before ${id}`);
    // More files than an audit record lists.
    const many = Array.from({ length: 120 }, (_, at) => [`many/${n}/file-with-a-long-name-${at}`, `${id} ${at}`]);
    await agent.land(id, { ...Object.fromEntries(many), [`many/${n}/last`]: id, 'all.txt': id });
  }
  return repo;
}

async function gitProcesses(repo) {
  const bin = tempFolder();
  const [log, git] = [join(bin, 'calls'), execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim()];
  writeScript(join(bin, 'git'), `printf . >> '${log}'\nexec '${git}' "$@"`);
  const env = { PATH: bin + delimiter + process.env.PATH };
  const dashboard = await startDashboard(repo, { env });
  // The first call after the base has moved looks for reverts.
  repo.cli(['status']);
  const counts = {};
  async function count(name, run) {
    writeFileSync(log, '');
    expect(await run(), name).not.toHaveProperty('error');
    counts[name] = readFileSync(log).length;
  }
  for (const command of COMMANDS) await count(command, () => repo.cli([...command.split(' '), '--json'], { env }).json);
  for (const [view, query] of Object.entries(VIEWS)) await count(`/api/${view}`, () => dashboard.read(view, query));
  await dashboard.stop();
  return counts;
}

test('the number of Git processes does not grow with the landings, even after a rebase', async () => {
  const [few, many] = await Promise.all([projectWith(3), projectWith(8)]);
  expect(await gitProcesses(many)).toEqual(await gitProcesses(few));
  for (const repo of [few, many]) repo.git('rebase', '-q', '--force-rebase', '--root');
  expect(await gitProcesses(many)).toEqual(await gitProcesses(few));
}, 180_000);
