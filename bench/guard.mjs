import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ms, race, timed, times } from './measure.mjs';
import { env, phaselineIn, project } from './projects.mjs';

export async function guard() {
  const cwd = project({ files: 1000, phases: 1000 });
  const [cli] = phaselineIn(cwd).args;
  const node = (args, status, input) => {
    const result = spawnSync(process.execPath, args, { cwd, env, input });
    if (result.status !== status) throw new Error(`${args.join(' ')} exited ${result.status}: ${result.stderr}`);
  };
  node([cli, 'add', 'side', 'Beside', '--parallel'], 0);
  node([cli, 'start', 'side'], 0);
  const events = [
    ['lets an edit through', 0, 'Edit', { file_path: join(cwd, '.phaseline/worktrees/side/src/d0/f0.js') }],
    ['stops a new file', 2, 'Write', { file_path: join(cwd, 'src/d0/new.js') }],
    ['asks Git about an ignored file', 0, 'Write', { file_path: join(cwd, '.phaseline/notes.txt') }],
    ['stops a commit', 2, 'Bash', { command: 'git add -A && git commit -m Change' }],
  ];
  const runs = events.map(([, status, tool_name, tool_input]) => () => {
    return timed(() => node([cli, 'guard'], status, JSON.stringify({ cwd, tool_name, tool_input })));
  });
  const [bare, ...ours] = await race([() => timed(() => node(['-e', '0'], 0)), ...runs], { rounds: 41 });
  return ours.map((us, n) => [
    `guard ${events[n][0]}`,
    ms(us),
    `bare Node ${ms(bare)}`,
    times(us / bare),
    'at most 2x',
    us / bare <= 2,
  ]);
}
