import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { connect, ms, race, timed, times } from './measure.mjs';
import { phaselineIn, planText, repository, tasks, write } from './projects.mjs';

/** 200 parallel phases with 10 patterns each. The first is running, so every other is compared with it too. */
async function scopedProject(pattern) {
  const entry = ({ number, title }) => {
    const scope = Array.from({ length: 10 }, (_, n) => pattern(`part${number}-${n}`));
    return `  - id: p${number}\n    name: ${title}\n    parallel: true\n    file_scope: ${JSON.stringify(scope)}\n`;
  };
  const root = repository(10, (at) => write(at, 'PLAN.md', `---\nphases:\n${tasks(200).map(entry).join('')}---\n`));
  const server = await connect(phaselineIn(root));
  await server.call('start_phase', { phase_id: 'p1' });
  await server.close();
  return root;
}

const PATTERNS = {
  apart: (name) => `src/**/${name}/*.ts`,
  overlapping: (name) => `src/**/${name}/**`,
};

/** Answers about scopes are remembered, so a server's first call is measured apart from its later ones. */
async function manyPatterns() {
  const roots = [];
  for (const pattern of [(name) => `src/${name}/`, ...Object.values(PATTERNS)])
    roots.push(await scopedProject(pattern));
  const state = (server) => timed(() => server.call('get_project_state'));
  const cold = (root) => async () => {
    const server = await connect(phaselineIn(root));
    return state(server).finally(server.close);
  };
  const first = await race(roots.map(cold), { rounds: 7, warmUp: 1 });
  const servers = await Promise.all(roots.map((root) => connect(phaselineIn(root))));
  const later = await race(
    servers.map((server) => () => state(server)),
    { rounds: 41 },
  );
  await Promise.all(servers.map((server) => server.close()));
  return Object.entries({ first, later }).flatMap(([call, [plain, ...others]]) =>
    Object.keys(PATTERNS).map((kind, index) => [
      `${call} state of 200 phases with 10 \`**\` patterns each, ${kind}`,
      ms(others[index]),
      `plain folders ${ms(plain)}`,
      times(others[index] / plain),
      'at most 5x',
      others[index] / plain <= 5,
    ]),
  );
}

/** The dash takes the text beyond Latin-1, as most prose does, which doubles what a string of it needs. */
function briefOf({ number }) {
  return `## p${number}\n\n${`Part ${number} reads its input, checks it and writes a report — one line for each fault.\n`.repeat(14)}\n`;
}

async function longBriefs() {
  const root = repository(10, (at) => write(at, 'PLAN.md', planText(10_000) + tasks(10_000).map(briefOf).join('')));
  const size = statSync(join(root, 'PLAN.md')).size / 1e6;
  const server = await connect(phaselineIn(root));
  for (let n = 0; n < 20; n++) await server.call('get_project_state');
  for (let n = 1; n <= 10; n++) {
    const phase_id = `p${n}`;
    await server.call('get_phase', { phase_id });
    await server.call('start_phase', { phase_id });
    write(root, `src/new${n}.js`, `export const v = ${n};\n`);
    await server.call('commit_phase', { phase_id, commit_message: 'Change' });
    await server.call('complete_phase', { phase_id, summary: 'Added one file.' });
  }
  for (let n = 101; n <= 150; n++) await server.call('update_phase', { phase_id: `p${n}`, status: 'deferred' });
  const status = `/proc/${server.pid}/status`;
  const peak = existsSync(status) ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, 'utf8'))[1]) / 1024 : undefined;
  await server.close();
  const work = `peak memory, 10,000 phases with long briefs (${size.toFixed(0)} MB): reads, 10 landings, 50 updates`;
  return peak ? [[work, `${peak.toFixed(0)} MB`, '', '', 'under 250 MB', peak < 250]] : [];
}

/** Rows as in cases.mjs. */
export const LARGE_PLAN_CASES = { patterns: manyPatterns, briefs: longBriefs };
