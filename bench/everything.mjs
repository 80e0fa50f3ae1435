// How every tool, command and dashboard view grows with the landings and with the phases.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { connect, median, ms, times } from './measure.mjs';
import { copyOf, phaselineIn, project, write } from './projects.mjs';
import { tour } from './tour.mjs';

const ROUNDS = Number(process.env.PHASELINE_BENCH_ROUNDS ?? 3);

async function landed(landings, phases) {
  const root = project({ files: 100, phases });
  const server = await connect(phaselineIn(root));
  await server.call('checkpoint', { label: 'first' });
  for (let n = 1; n <= landings; n++) {
    await server.call('start_phase', { phase_id: `p${n}` });
    write(root, `src/d${n % 10}/new${n}.js`, `export const v = ${n};\n`);
    await server.call('complete_phase', { phase_id: `p${n}`, summary: 'Added one file.' });
  }
  await server.close();
  return root;
}

/** Takes the tour once in a copy of the project, and adds each time to `samples` under its name. */
async function timeTour(original, samples) {
  const root = copyOf(original);
  const { command: node, args, ...options } = phaselineIn(root);
  const serve = (set) => connect({ command: node, args: [...args, '--tools', set], ...options });
  const [ours, oboe] = await Promise.all([serve('all'), serve('oboe')]);
  const ui = spawn(node, [args[0], 'ui', '--json'], { ...options, stdio: ['ignore', 'pipe', 'inherit'] });
  const page = new URL(JSON.parse((await once(createInterface(ui.stdout), 'line'))[0]).url);
  const token = page.searchParams.get('token') ?? new URLSearchParams(page.hash.slice(1)).get('token');
  async function sample(name, work) {
    const began = performance.now();
    const reply = await work();
    samples.set(name, [...(samples.get(name) ?? []), performance.now() - began]);
    // Some commands print a document, or one object to a line.
    return /^{[^\n]*}\s*$/.test(reply) ? JSON.parse(reply) : reply;
  }
  async function get(name, query) {
    const response = await fetch(new URL(`/api/${name}?${new URLSearchParams({ ...query, token })}`, page));
    if (!response.ok) throw new Error(`${name}: ${await response.text()}`);
    return response.text();
  }
  async function run(words) {
    const running = promisify(execFile)(node, [args[0], '--json', ...words], { ...options, maxBuffer: 2 ** 28 });
    running.child.stdin.end();
    return (await running).stdout;
  }
  try {
    // The first call of a server loads its code and parses the plan, which the cases `peers` and `phases` time.
    await Promise.all([ours.call('get_project_state'), oboe.call('oboe_list_sessions'), get('board')]);
    await tour({
      root,
      tool: (name, input) => sample(`\`${name}\``, () => (name.startsWith('oboe_') ? oboe : ours).call(name, input)),
      command: (name, ...rest) => sample(`\`phaseline ${name}\``, () => run([...name.split(' '), ...rest])),
      view: (name, query) => sample(`the dashboard's \`${name}\``, () => get(name, query)),
    });
  } finally {
    ui.kill();
    await Promise.all([ours.close(), oboe.close()]);
  }
}

/** Rows as in cases.mjs, the one that grows most first. */
export async function everything() {
  const roots = [await landed(40, 100), await landed(40, 1000), await landed(400, 1000)];
  const samples = roots.map(() => new Map());
  for (let round = 0; round < ROUNDS; round++)
    for (const [n, root] of roots.entries()) await timeTour(root, samples[n]);
  const rows = [...samples[0].keys()].map((name) => {
    const [small, wide, long] = samples.map((each) => median(each.get(name)));
    return { name, small, wide, long, growth: Math.max(long / wide, wide / small) };
  });
  return rows
    .sort((a, b) => b.growth - a.growth)
    .map(({ name, small, wide, long }) => [
      `${name}, 400 landings of 1,000 phases`,
      ms(long),
      `40 of 1,000 ${ms(wide)}, 40 of 100 ${ms(small)}`,
      `${times(long / wide)} by landings, ${times(wide / small)} by phases`,
      'at most 4x each',
      long / wide <= 4 && wide / small <= 4,
    ]);
}
