// Plays an agent on a small project, through the real server. With --keep, the project stays to be looked at.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { getDefaultEnvironment, StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import pc from 'picocolors';
import { START, WORK, write } from './demo-project.mjs';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'phaseline-demo-')));
const root = join(home, 'shop');
// Its own Git settings: the machine may have no identity, or hooks and signing that would get in the way.
const env = {
  ...getDefaultEnvironment(),
  PATH: dirname(process.execPath) + delimiter + process.env.PATH,
  GIT_CONFIG_GLOBAL: join(home, 'gitconfig'),
  GIT_CONFIG_NOSYSTEM: '1',
  XDG_CACHE_HOME: join(home, 'cache'),
};
const client = new Client({ name: 'demo-agent', version: '1.0.0' });

const [CLI, AGENT] = ['../dist/cli.js', 'demo-agent.mjs'].map((path) => fileURLToPath(new URL(path, import.meta.url)));

const output = (program, args) => execFileSync(program, args, { cwd: root, env, encoding: 'utf8' }).trimEnd();
const git = (...args) => output('git', args);
const phaseline = (...args) => output(process.execPath, [CLI, ...args]);
const heading = (text) => console.log(`\n${pc.bold(text)}`);
const say = (tool, id, text) => console.log(`  ${pc.cyan(tool.padEnd(15))}${id.padEnd(11)}${text}`);

/** The reply, or the error when `refusal` names the code that is expected. */
async function call(name, args, refusal) {
  const { structuredContent: reply } = await client.callTool({ name, arguments: args });
  assert.equal(reply.error?.code, refusal, `${name}: ${JSON.stringify(reply)}`);
  return reply.error ?? reply;
}

async function start(phase_id, files) {
  const started = await call('start_phase', { phase_id });
  const place = relative(root, started.workspace) || 'the project root';
  say('start_phase', phase_id, `attempt ${started.attempt}, on ${started.branch}, in ${place}`);
  write(started.workspace, files);
  return started;
}

async function commit(phase_id, commit_message) {
  const { committed, files } = await call('commit_phase', { phase_id, commit_message });
  assert.ok(committed);
  say('commit_phase', phase_id, files.join(', '));
}

async function land(phase_id, summary) {
  let reply;
  do reply = await call('complete_phase', { phase_id, summary });
  while (reply.status === 'verifying');
  assert.equal(git('rev-list', `main..${reply.merge_commit}`), '');
  say('complete_phase', phase_id, `${pc.green('tests pass')}; merged into main as ${reply.merge_commit.slice(0, 7)}`);
}

async function failThenRetry() {
  heading('1. Work that fails its tests never reaches main');
  await start('cart', WORK.faultyCart);
  await commit('cart', 'Add up prices');
  const before = git('rev-parse', 'main');
  const refusal = await call('complete_phase', { phase_id: 'cart', summary: 'Adds up a cart' }, 'VERIFY_FAILED');
  assert.match(refusal.message, /fail 1/);
  assert.equal(git('rev-parse', 'main'), before);
  say('complete_phase', 'cart', `${pc.red(refusal.code)}: one test fails; main has not moved`);

  const error_log = 'total() ignores the quantity: 250 is not 500';
  const { saved_ref } = await call('fail_phase', { phase_id: 'cart', error_log });
  assert.ok(!existsSync(join(root, 'src/cart.js')));
  assert.equal(`${git('show', `${saved_ref}:src/cart.js`)}\n`, WORK.faultyCart['src/cart.js']);
  say('fail_phase', 'cart', `workspace reset; the work is kept in ${saved_ref}`);

  heading('2. The retry is told what went wrong');
  const retry = await start('cart', WORK.cart);
  assert.equal(retry.previous_attempts[0].error, error_log);
  say('', '', pc.dim(`attempt 1: ${retry.previous_attempts[0].error}`));
  await commit('cart', 'Add up prices times quantities');
  await land('cart', 'total() multiplies each price by its quantity.');
}

async function workInParallel() {
  heading('3. Parallel phases get a worktree each, unless their files overlap');
  const [first, second] = [await start('discounts', WORK.discounts), await start('receipt', WORK.receipt)];
  assert.equal(new Set([root, first.workspace, second.workspace]).size, 3);
  const refusal = await call('start_phase', { phase_id: 'tax' }, 'FILE_CONFLICT');
  assert.match(refusal.message, /discounts/);
  say('start_phase', 'tax', `${pc.red(refusal.code)}: ${refusal.message}`);
  await commit('discounts', 'Add the HALF discount code');
  await commit('receipt', 'Print the total');

  heading('4. Phases that finish together are checked once, and land as a batch');
  await Promise.all([
    land('discounts', 'The code HALF halves the total.'),
    land('receipt', 'Prints the total with two decimals.'),
  ]);
  const { records } = JSON.parse(phaseline('audit', '--phase', 'receipt', '--json'));
  assert.deepEqual(records.at(-1).checked_with, ['discounts']);
  say('', '', pc.dim('one run of the tests served both'));
}

function runUnattended() {
  heading('5. phaseline run: a failed check goes back to the agent, which repairs it');
  const args = [CLI, 'run', '--repairs', '1', '--', process.execPath, AGENT];
  execFileSync(process.execPath, args, { cwd: root, env, stdio: ['ignore', 'inherit', 'inherit'] });
  assert.equal(`${git('show', 'main:src/pricing/tax.js')}\n`, WORK.tax['src/pricing/tax.js']);
}

try {
  write(home, { gitconfig: '[user]\n\tname = Demo\n\temail = demo@example.com\n' });
  write(root, START);
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-q', '-m', 'Plan the shop');
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'serve'], cwd: root, env }));

  await failThenRetry();
  await workInParallel();
  runUnattended();

  assert.equal((await call('get_project_state', {})).counts.completed, 4);
  assert.equal(git('status', '--porcelain'), '');
  assert.equal(git('branch', '--format=%(refname:short)'), 'main');
  heading('git log --graph');
  console.log(git('log', '--graph', '--oneline', 'main'));
  heading('phaseline report');
  const { requirements } = JSON.parse(phaseline('report', '--json'));
  assert.equal(requirements.map(({ state }) => state).join(), 'done,done,done,done,uncovered');
  console.log(phaseline('report'));
} finally {
  await client.close();
  if (process.argv.includes('--keep')) console.log(`The project is in ${root}`);
  else rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
