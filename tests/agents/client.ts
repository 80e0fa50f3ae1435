import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { entriesOf, parallel } from '../features/runner/scripted.js';
import { CLI } from '../support/repo.js';
import { stage } from './stage.js';
import { conclude, say } from './story.js';

/** A project after `init` and the commit that it asks for. `talk` runs the program, and gives what its model was last sent. */
export async function connected({ agent, command, trust }, project, ...flags) {
  const staged = await stage(project);
  const { repo, model } = staged;
  const { next, files } = repo.cli(['init', '--client', agent, '--json', ...flags]).json;
  // As on a busy machine, where a program must not take its first turn without our tools.
  repo.write('../slow.cjs', 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3000);');
  repo.edit(files[3].path, `"${CLI}"`, `"--require", "${repo.path('../slow.cjs')}", "${CLI}"`);
  repo.git('add', .../git add (.*) &&/.exec(next.join('\n'))[1].split(' '));
  repo.git('commit', '-q', '-m', 'Set up phaseline');
  trust?.(repo);
  async function talk(steps, env = {}) {
    model.steps = [...steps, say('Done.')];
    const [program, ...args] = command;
    const child = spawn(program, args, { cwd: repo.root, env: { ...repo.env, PWD: repo.root, ...env } });
    onTestFinished(() => void child.kill('SIGKILL'));
    child.stdin.end('Work the plan.');
    const [out, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    expect(code, out + errors).toBe(0);
    expect(model.steps, out + errors).toEqual([]);
    return model.requests.at(-1).body;
  }
  return { ...staged, talk };
}

/**
 * What every program must do as our client, with nothing but `init` and `trust`, which stands for its own prompt.
 * `call` is a call of one of our tools, and `withholds` says that it strips the server's environment.
 */
export function meetClient(client) {
  const { agent, call, read, write, shell, files, withholds, guarded } = client;

  test(`${agent} hears our instructions after init, and lands a sequential and a parallel phase`, async () => {
    const check = 'test "$SSH_AUTH_SOCK" = "$HOME/no-agent"';
    const { repo, talk, workspace, model } = await connected(client, {
      phases: [{ id: 'one', verify: check }, parallel('two'), parallel('three', { verify: 'test -n "$DATABASE_URL"' })],
      files: { 'notes.txt': 'a line of the notes\n', '.gitignore': '.phaseline/\n', ...files },
    });
    const heard = await talk(
      [
        call('start_phase', { phase_id: 'one' }),
        write(repo.path('one.txt'), 'one\n'),
        call('complete_phase', { phase_id: 'one', summary: 'One' }),
        call('start_phase', { phase_id: 'two' }),
        read(`${workspace('two')}/notes.txt`),
        write(`${workspace('two')}/two.txt`, 'two\n'),
        call('complete_phase', { phase_id: 'two', summary: 'Two' }),
        call('start_phase', { phase_id: 'three' }),
        write(`${workspace('three')}/three.txt`, 'three\n'),
        call('complete_phase', { phase_id: 'three', summary: 'Three' }),
        call('fail_phase', { phase_id: 'three', error_log: 'No database' }),
      ],
      { SSH_AUTH_SOCK: `${repo.env.HOME}/no-agent`, DATABASE_URL: 'none' },
    );

    expect(model.requests[0].body).toContain('When a hint asks for one of them, pass it on.');
    expect(heard).toContain('a line of the notes');
    expect(heard.includes('If the same command works in your shell')).toBe(withholds === true);
    expect(entriesOf(repo)).toMatchObject([
      { files: ['one.txt'] },
      { files: ['two.txt'] },
      { outcome: withholds ? 'failed' : 'completed' },
    ]);
    expect(repo.git('status', '--porcelain')).toBe('');
    expect(repo.cli(['doctor']).stdout).toContain('No problems.');
  });

  if (!guarded) return;
  test(`the guard keeps ${agent} off the base, and lets it work in a phase and under run`, async () => {
    const { repo, talk, workspace, model, run } = await connected(
      { ...client, command: guarded },
      { phases: [parallel('a'), parallel('c')] },
      '--guard',
    );
    const heard = await talk([
      write(repo.path('stray.txt'), 'stray\n'),
      shell('git commit --allow-empty -m Stray'),
      call('start_phase', { phase_id: 'a' }),
      write(`${workspace('a')}/a.txt`, 'a\n'),
      client.shellIn(workspace('a'), 'echo b > b.txt'),
      call('complete_phase', { phase_id: 'a', summary: 'A' }),
    ]);

    expect(heard).toMatch(/stray\.txt is the project's code.*would move the base branch, main/s);
    expect(repo.has('stray.txt')).toBe(false);
    expect(repo.git('log', '--format=%s')).not.toContain('Stray');

    model.steps = [write(`${workspace('c')}/c.txt`, 'c\n'), conclude('done', 'C')];
    await run('--agent', agent);
    expect(entriesOf(repo)).toMatchObject([{ files: ['a.txt', 'b.txt'] }, { files: ['c.txt'] }]);
    // run calls the tools itself, whatever init has allowed.
    expect(model.requests.at(-1).tools.join()).not.toContain('start_phase');
  });
}
