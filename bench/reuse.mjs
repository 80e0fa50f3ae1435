import { readFileSync } from 'node:fs';
import { connect, ms, race, timed, times } from './measure.mjs';
import { env, phaselineIn, repository, write } from './projects.mjs';

const ROUNDS = 3;

/** 1,000 files, and phaseline's own dependencies. They come from npm's cache, which the warm-up fills. */
function projectWith(reuse) {
  const own = (name) => readFileSync(new URL(`../${name}`, import.meta.url), 'utf8');
  const phases = Array.from({ length: ROUNDS + 1 }, (_, n) => `  - { id: p${n}, name: Part ${n}, parallel: true }\n`);
  return repository(1000, (root) => {
    write(root, 'package.json', JSON.stringify({ ...JSON.parse(own('package.json')), scripts: {} }));
    write(root, 'package-lock.json', own('package-lock.json'));
    write(root, '.gitignore', 'node_modules\n');
    write(root, 'PLAN.md', `---\nphases:\n${phases.join('')}---\n`);
    write(
      root,
      'SPEC.md',
      `---\nsetup: npm ci --prefer-offline --no-audit --no-fund\nreuse_worktrees: ${reuse}\n---\n`,
    );
  });
}

async function startAndLand(server, n) {
  const phase_id = `p${n}`;
  let started;
  const took = await timed(async () => {
    do started = JSON.parse(await server.call('start_phase', { phase_id, resume: started !== undefined }));
    while (started.setup === 'running');
  });
  write(started.workspace, `src/d0/new${n}.js`, `export const v = ${n};\n`);
  await server.call('complete_phase', { phase_id, summary: 'Done' });
  return took;
}

export async function reusedWorktree() {
  // npm needs the person's own cache and registry, and Git none of their settings.
  const withNpm = {
    ...process.env,
    PHASELINE_ROOT: '',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_GLOBAL: `${env.HOME}/.gitconfig`,
  };
  const servers = await Promise.all(
    [true, false].map((reuse) => connect({ ...phaselineIn(projectWith(reuse)), env: withNpm })),
  );
  const contenders = servers.map((server) => (n) => startAndLand(server, n));
  const [warm, cold] = await race(contenders, { rounds: ROUNDS, warmUp: 1 });
  await Promise.all(servers.map((server) => server.close()));
  const work = 'start in a reused worktree, with `npm ci`';
  return [
    [work, ms(warm), `a new worktree ${ms(cold)}`, `${times(cold / warm)} faster`, '10x faster', warm * 10 <= cold],
  ];
}
