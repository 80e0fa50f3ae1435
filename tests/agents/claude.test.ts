import { expect, test } from 'vitest';
import { entriesOf, parallel } from '../features/runner/scripted.js';
import { startCli, until } from '../support/background.js';
import { writeFile } from '../support/repo.js';
import { meetClient } from './client.js';
import { stage } from './stage.js';
import { conclude, tellStory } from './story.js';
import { TOKENS } from './wire.js';

const price = 0.0088;
const write = (file_path, content) => ({ name: 'Write', input: { file_path, content } });
const shell = (command) => ({ name: 'Bash', input: { command } });

tellStory({
  agent: 'claude',
  model: 'claude-sonnet-4-5',
  price,
  write,
  shell,
  isStructured: true,
  unguarded: (repo) => ['--', '--add-dir', repo.root, '--allowedTools', 'Bash'],
});

const command = ['claude', '-p', '--permission-mode', 'acceptEdits', '--output-format', 'stream-json', '--verbose'];

meetClient({
  agent: 'claude',
  command,
  guarded: [...command, '--allowedTools', 'Bash'],
  trust: (repo) =>
    writeFile(
      `${repo.env.HOME}/.claude.json`,
      JSON.stringify({ projects: { [repo.root]: { hasTrustDialogAccepted: true } } }),
    ),
  files: { 'CLAUDE.md': '# House rules\n' },
  call: (name, input) => ({ name: `mcp__phaseline__${name}`, input }),
  read: (file_path) => ({ name: 'Read', input: { file_path } }),
  shellIn: (folder, line) => shell(`cd ${folder} && ${line}`),
  write,
  shell,
});

test('what claude spends is held to a budget, and is counted once through that and a kill -9', async () => {
  const { repo, model, run, workspace } = await stage({
    phases: [parallel('a', { verify: 'sh check.sh' })],
    files: { 'check.sh': '[ -z "$1" ] || { touch "$HOME/hanging"; sleep 500; }\n' },
  });
  model.steps = Array(4).fill(shell('ls'));
  // One answer is more than an agent's share, so the session is resumed for the second.
  const stopped = await run('--agent', 'claude', '-j', '4', '--budget', String(1.5 * price));
  expect(stopped).toMatchObject({ halted: { reason: 'budget' }, parked: ['a'], usage: { cost_usd: 2 * price } });

  model.steps = [write(`${workspace('a')}/a.txt`, 'a'), shell('sh check.sh hang')];
  const killed = startCli(repo, ['run', '--agent', 'claude']);
  await until(() => repo.has('../hanging'));
  killed.child.kill('SIGKILL');
  await killed.exit;

  model.steps = [conclude('done', 'Add a')];
  expect((await run('--agent', 'claude')).completed).toEqual(['a']);
  expect(entriesOf(repo)).toMatchObject([
    { files: ['a.txt'], usage: { cost_usd: expect.closeTo(5 * price, 6), input_tokens: 5 * TOKENS.input } },
  ]);
});
