import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI } from '../support/repo.js';
import { connected, meetClient } from './client.js';
import { tellStory } from './story.js';

const write = (path, text) => ({
  name: 'apply_patch',
  input: `*** Begin Patch\n*** Add File: ${path}\n+${text.trim()}\n*** End Patch\n`,
});
const shell = (cmd, workdir) => ({ name: 'exec_command', input: { cmd, workdir } });
const command = ['codex', 'exec', '--json', '-s', 'workspace-write'];

tellStory({
  agent: 'codex',
  model: 'gpt-6-luna',
  write,
  shell,
  isStructured: true,
  unguarded: () => ['--', '--dangerously-bypass-approvals-and-sandbox'],
});

const client = {
  agent: 'codex',
  command,
  // The flag stands for the person's trust in the hook.
  guarded: [...command, '--dangerously-bypass-hook-trust'],
  trust: (repo) =>
    appendFileSync(`${repo.env.HOME}/.codex/config.toml`, `[projects."${repo.root}"]\ntrust_level = "trusted"\n`),
  files: { 'AGENTS.md': 'A rule of the house.\n'.repeat(2000) },
  withholds: true,
  call: (name, input) => ({ namespace: 'mcp__phaseline', name, input }),
  read: (path) => shell(`cat ${path}`),
  shellIn: (folder, line) => shell(line, folder),
  write,
  shell,
};

meetClient(client);

test("our command line names codex's sandbox, and the tools of a team still run", async () => {
  const { repo, talk } = await connected(client, { phases: ['a'], rules: { remote: 'origin' } });
  repo.git('clone', '-q', '--bare', '.', '../origin.git');
  repo.git('remote', 'add', 'origin', repo.path('../origin.git'));
  const heard = await talk([shell(`node ${CLI} start a`), client.call('start_phase', { phase_id: 'a' })]);
  expect(heard).toMatch(/WRITE_FAILED The repository is read-only here.*sandbox/);
  expect(repo.git('branch', '--show-current')).toBe('feature/a');
});
