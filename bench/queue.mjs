import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { connect, timed, times } from './measure.mjs';
import { env, git, phaselineIn, repository, write } from './projects.mjs';

const CHECK_SECONDS = 3;
const IDS = [...'abcdefgh'];
const RUNS = join(env.HOME, 'check-runs');

function project(rules = '') {
  const verify = `echo >> ${RUNS}; sleep ${CHECK_SECONDS}; ! ls */BAD`;
  const phases = IDS.map((id) => `  - {id: ${id}, name: ${id}, parallel: true, file_scope: [${id}/**]}\n`);
  return repository(1000, (root) => {
    write(root, 'PLAN.md', `---\nphases:\n${phases.join('')}---\n`);
    write(root, 'SPEC.md', `---\nchecks: clean\nverify: ${JSON.stringify(verify)}\n${rules}---\n`);
  });
}

/** Each phase has a server of its own, in the root that `rootOf` gives. All ask for their landing at the same moment. */
async function finishTogether(rootOf, broken) {
  const servers = [];
  for (const [n, id] of IDS.entries()) {
    const server = await connect(phaselineIn(rootOf(n)));
    const { workspace } = JSON.parse(await server.call('start_phase', { phase_id: id }));
    write(workspace, `${id}/${id === broken ? 'BAD' : 'file'}`, id);
    await server.call('commit_phase', { phase_id: id, commit_message: 'Work' });
    servers.push(server);
  }
  rmSync(RUNS, { force: true });
  const refused = [];
  async function complete(server, n) {
    try {
      let status = 'verifying';
      while (status === 'verifying')
        ({ status } = JSON.parse(await server.call('complete_phase', { phase_id: IDS[n], summary: 'Done' })));
    } catch (error) {
      if (!error.message.includes('VERIFY_FAILED')) throw error;
      refused.push(IDS[n]);
    }
  }
  const seconds = (await timed(() => Promise.all(servers.map(complete)))) / 1000;
  await Promise.all(servers.map((server) => server.close()));
  const runs = readFileSync(RUNS).length;
  const ratio = seconds / CHECK_SECONDS;
  const cells = [
    `${runs} run${runs === 1 ? '' : 's'}, ${seconds.toFixed(1)} s`,
    `one check ${CHECK_SECONDS} s`,
    times(ratio),
  ];
  return { runs, ratio, refused, cells };
}

export async function queue() {
  const [whole, flawed, seed] = [project(), project(), project('remote: origin\n')];
  const all = await finishTogether(() => whole);
  const seven = await finishTogether(() => flawed, 'f');
  git(seed, 'clone', '-q', '--bare', '.', `${seed}.git`);
  for (let n = 0; n < 4; n++) git(seed, 'clone', '-q', `${seed}.git`, `${seed}-${n}`);
  const team = await finishTogether((n) => `${seed}-${n % 4}`);
  return [
    [
      '8 phases finish together',
      ...all.cells,
      'at most 2 runs and 3x',
      all.runs <= 2 && all.ratio <= 3 && all.refused.length === 0,
    ],
    [
      `the same, one broken; refused: ${seven.refused}`,
      ...seven.cells,
      'f alone is refused, at most 7 runs',
      seven.runs <= 7 && `${seven.refused}` === 'f',
    ],
    ['4 clones, 8 phases', ...team.cells, 'at most 10 runs', team.runs <= 10 && team.refused.length === 0],
  ];
}
