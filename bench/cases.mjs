import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { compiled } from './compiled.mjs';
import { DASHBOARD_CASES } from './dashboard.mjs';
import { everything } from './everything.mjs';
import { guard } from './guard.mjs';
import { LARGE_PLAN_CASES } from './large-plans.mjs';
import { connect, firstReply, ms, race, timed, times } from './measure.mjs';
import { peersWith } from './peers.mjs';
import { copyOf, env, git, phaselineIn, project, write } from './projects.mjs';
import { queue } from './queue.mjs';
import { reusedWorktree } from './reuse.mjs';

/** One file is edited and one added. A commit of edits alone would be a process quicker. */
function change(root, n) {
  for (const name of ['f0', `new${n}`]) write(root, `src/d0/${name}.js`, `export const v = 'changed ${n}';\n`);
}

function plainCycle(root, n) {
  git(root, 'status', '--porcelain');
  git(root, 'checkout', '-q', '-b', `feature/p${n}`);
  change(root, n);
  git(root, 'add', '-A');
  git(root, 'commit', '-q', '-m', 'Change');
  git(root, 'checkout', '-q', 'main');
  git(root, 'merge', '-q', '--no-ff', '-m', 'Merge', `feature/p${n}`);
  git(root, 'branch', '-q', '-d', `feature/p${n}`);
}

async function ourCycle(server, root, n) {
  const phase_id = `p${n}`;
  await server.call('start_phase', { phase_id });
  change(root, n);
  await server.call('commit_phase', { phase_id, commit_message: 'Change' });
  await server.call('complete_phase', { phase_id, summary: 'Changed one file.' });
}

/** A check that does nothing leaves only what the clean checkout costs. */
async function checkedCycle(files, unchecked) {
  const root = project({ files, phases: 100, spec: '---\nverify: "true"\n---\n' });
  const server = await connect(phaselineIn(root));
  const checked = (n) => timed(() => ourCycle(server, root, n + 2));
  const first = await checked(-1);
  const [us, them] = await race([checked, unchecked], { rounds: 15 });
  await server.close();
  return [`${ms(us)}, the first ${ms(first)}`, `no \`verify\` ${ms(them)}`, times(us / them), 'none', undefined];
}

async function cycle(files, rounds) {
  const ours = project({ files, phases: 100 });
  const plain = copyOf(ours);
  const server = await connect(phaselineIn(ours));
  const [us, them] = await race(
    [(n) => timed(() => ourCycle(server, ours, n + 1)), (n) => timed(() => plainCycle(plain, n + 1))],
    { rounds },
  );
  const work = `start, commit, complete; ${files.toLocaleString('en')} files`;
  // Its rival goes on with the phases that the race above has left.
  const checked = await checkedCycle(files, (n) => timed(() => ourCycle(server, ours, rounds + 4 + n)));
  await server.close();
  return [
    [work, ms(us), `seven Git commands ${ms(them)}`, times(us / them), 'at most 1.8x', us / them <= 1.8],
    [`${work}, with \`verify: "true"\``, ...checked],
  ];
}

const update = (server, n) => server.call('update_phase', { phase_id: `p${n + 1}`, status: 'deferred' });

async function againstPeers() {
  const peers = peersWith(1000);
  const ours = phaselineIn(project({ phases: 1000 }));
  const [us, ...others] = await Promise.all([ours, ...peers.map(({ server }) => server)].map(connect));
  const against = (results) => peers.map(({ name }, n) => `${name} ${ms(results[n])}`).join(', ');
  // Each tool runs on its own, because a peer may go on working after its reply.
  const alone = async (run) => (await race([(n) => timed(() => run(n))], { rounds: 41, warmUp: 5 }))[0];
  const [read, written] = [await alone(() => us.call('get_project_state')), await alone((n) => update(us, n))];
  const bytes = Buffer.byteLength(await us.call('get_project_state'));
  const [lists, updates] = [[], []];
  for (const [index, peer] of peers.entries()) {
    lists.push(await alone(() => others[index].call(...peer.list)));
    updates.push(await alone((n) => others[index].call(...peer.update(n + 1))));
  }
  await Promise.all([us, ...others].map((server) => server.close()));

  const bare = () => timed(() => once(spawn(process.execPath, ['-e', '0'], { env }), 'exit'));
  const starts = [ours, ...peers.map(({ server }) => server)].map((server) => () => firstReply(server));
  const [node, start, ...peerStarts] = await race([bare, ...starts], { rounds: 11, warmUp: 1 });
  const [list, edit] = [Math.min(...lists), Math.min(...updates)];
  return [
    [
      '`get_project_state`, 1,000 phases',
      `${ms(read)}, ${bytes} bytes`,
      against(lists),
      `${times(list / read)} faster`,
      '6x faster, under 8 KB',
      list / read >= 6 && bytes < 8192,
    ],
    [
      '`update_phase`, 1,000 phases',
      ms(written),
      against(updates),
      `${times(edit / written)} faster`,
      '2x faster',
      edit / written >= 2,
    ],
    [
      'spawn to first reply',
      ms(start),
      `\`node -e 0\` ${ms(node)}, ${against(peerStarts)}`,
      `${times(start / node)} Node`,
      'faster than both, at most 3x',
      start / node <= 3 && start < Math.min(...peerStarts),
    ],
  ];
}

const growth = (work, [small, large], label) => [
  work,
  ms(large),
  `${label} ${ms(small)}`,
  times(large / small),
  'at most 12x',
  large / small <= 12,
];

async function manyPhases() {
  const roots = [1000, 10_000].map((phases) => project({ phases }));
  const cold = (root) => async () => {
    const server = await connect(phaselineIn(root));
    return timed(() => server.call('get_project_state')).finally(server.close);
  };
  const first = await race(roots.map(cold), { rounds: 5, warmUp: 1 });
  const servers = await Promise.all(roots.map((root) => connect(phaselineIn(root))));
  const each = (run, rounds) =>
    race(
      servers.map((server, index) => (n) => timed(() => run(server, n, roots[index]))),
      { rounds },
    );
  const reads = await each((server) => server.call('get_project_state'), 41);
  const cycles = await each((server, n, root) => ourCycle(server, root, n + 1), 21);
  const updates = await each((server, n) => update(server, 100 + n), 301);
  const status = `/proc/${servers[1].pid}/status`;
  const peak = existsSync(status) ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, 'utf8'))[1]) / 1024 : undefined;
  await Promise.all(servers.map((server) => server.close()));
  return [
    growth('first read, 10,000 phases', first, '1,000 phases'),
    growth('`get_project_state`, 10,000 phases', reads, '1,000 phases'),
    growth('`update_phase`, 10,000 phases', updates, '1,000 phases'),
    growth('start, commit, complete; 10,000 phases', cycles, '1,000 phases'),
    ...(peak ? [['peak memory after all of that', `${peak.toFixed(0)} MB`, '', '', 'under 250 MB', peak < 250]] : []),
  ];
}

/** Each update leaves an audit record and a history entry, as real use would. */
async function longLog() {
  const roots = [0, 1000, 10_000].map(() => project({ files: 1000, phases: 100 }));
  for (const [index, count] of [0, 1000, 10_000].entries()) {
    const server = await connect(phaselineIn(roots[index]));
    for (let n = 0; n < count; n++)
      await server.call('update_phase', {
        phase_id: 'p100',
        status: n % 2 ? 'pending' : 'deferred',
        reason: `Reason ${n}. `.repeat(20),
      });
    await server.close();
  }
  const servers = await Promise.all(roots.map((root) => connect(phaselineIn(root))));
  const cycles = await race(
    servers.map((server, index) => (n) => timed(() => ourCycle(server, roots[index], n + 1))),
    { rounds: 31 },
  );
  await Promise.all(servers.map((server) => server.close()));
  const [none, small, large] = cycles;
  return [
    [
      'start, commit, complete; 10,000 audit records and history entries',
      ms(large),
      `none ${ms(none)}, 1,000 ${ms(small)}`,
      times(large / none),
      'no slower (within 15%)',
      large / none <= 1.15,
    ],
  ];
}

/** Each gives rows of: work, phaseline, compared with, ratio, target, met. Without a target or a figure, met is undefined. */
export const CASES = {
  cycle: () => cycle(1000, 61),
  peers: againstPeers,
  phases: manyPhases,
  ...LARGE_PLAN_CASES,
  log: longLog,
  everything,
  queue,
  files: () => cycle(50_000, 15),
  reuse: reusedWorktree,
  compiled,
  guard,
  ...DASHBOARD_CASES,
};
