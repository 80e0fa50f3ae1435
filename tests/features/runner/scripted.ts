import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { CLI, tempFolder } from '../../support/repo.js';

export const parallel = (id, more = {}) => ({ id, parallel: true, file_scope: [`${id}.txt`], ...more });

/** An agent that notes each call and its stdin outside the repository, and then runs `body`. */
export function scripted(body = 'work()') {
  const notes = tempFolder();
  const script = `
    const fs = require('node:fs');
    const id = process.env.PHASELINE_PHASE, input = fs.readFileSync(0, 'utf8');
    const note = (name) => ${JSON.stringify(notes)} + '/' + name;
    const work = (name = id + '.txt', text = id) => fs.writeFileSync(name, text + '\\n');
    const cli = (...args) => require('node:child_process').spawnSync(process.execPath, [${JSON.stringify(CLI)}, ...args]);
    const waitFor = (test) => { while (!test()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20); };
    const noted = (name) => fs.existsSync(note(name));
    fs.appendFileSync(note('calls'), JSON.stringify({ id, input, args: process.argv.slice(2), pid: process.pid, slot: process.env.PHASELINE_SLOT }) + '\\n');
    fs.writeFileSync(note(id), '');
    ${body}`;
  writeFileSync(join(notes, 'agent.cjs'), script);
  return {
    file: join(notes, 'agent.cjs'),
    args: (...flags) => ['run', ...flags, '--', process.execPath, join(notes, 'agent.cjs')],
    calls: () => readFileSync(join(notes, 'calls'), 'utf8').trim().split('\n').map(JSON.parse),
    noted: (name) => existsSync(join(notes, name)),
    path: (name) => join(notes, name),
    note: (name) => writeFileSync(join(notes, name), ''),
  };
}

export const statuses = (repo) =>
  Object.fromEntries(repo.cli(['status', '--json']).json.phases.map(({ id, status }) => [id, status]));

/** Oldest first. */
export const entriesOf = (repo) =>
  JSON.parse(repo.cli(['audit', '--format', 'json']).stdout).records.filter(({ type }) => type === 'attempt');

/** What each answer of a stand-in costs. */
export const PRICE = 0.25;

/** Events as in captured/. `answer` ends a run and notes what it cost; `limit` ends one at a usage limit. */
const VOICES = `
  const argv = process.argv.slice(2), name = process.env.STAND_IN;
  const after = (flag) => (argv.includes(flag) ? argv[argv.indexOf(flag) + 1] : undefined);
  const resumed = after('--resume') ?? after('resume'), session = resumed ?? 's-' + require('node:crypto').randomUUID();
  const isReview = input.startsWith('# Review');
  const emit = (event) => fs.writeSync(1, JSON.stringify(event) + '\\n');
  if (resumed && noted('forgetful')) { console.error('No conversation found'); process.exit(1); }
  emit(name === 'claude' ? { type: 'system', subtype: 'init', session_id: session, model: after('--model') ?? 'usual' } : { type: 'thread.started', thread_id: session });
  const speak = (text) => emit(name === 'claude'
    ? { type: 'assistant', message: { id: 'm' + Math.random(), content: [{ type: 'text', text }], usage: { input_tokens: 100, output_tokens: 10 } } }
    : { type: 'item.completed', item: { type: 'agent_message', text } });
  const answer = (text) => {
    speak(text);
    fs.appendFileSync(note(session), '.');
    fs.appendFileSync(note('bill'), id + '\\n');
    const answers = fs.readFileSync(note(session)).length;
    emit(name === 'claude'
      ? { type: 'result', subtype: 'success', result: text, total_cost_usd: answers * ${PRICE} }
      : { type: 'turn.completed', usage: { input_tokens: answers * 100, output_tokens: answers * 10 } });
    process.exit(0);
  };
  const limit = (seconds) => {
    emit({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: Date.now() / 1000 + seconds } });
    emit({ type: 'result', subtype: 'success', is_error: true, api_error_status: 429, result: "You've hit your 5-hour limit", total_cost_usd: 0 });
    process.exit(1);
  };
  const once = (flag) => { try { fs.writeFileSync(note(flag), '', { flag: 'wx' }); return true; } catch { return false; } };`;

/** Puts stand-ins for claude and codex first on the project's PATH. Both run `body`. */
export function standIns(repo, body) {
  const [agent, bin] = [scripted(`${VOICES}\n${body}`), tempFolder()];
  for (const name of ['claude', 'codex'])
    writeFileSync(join(bin, name), `#!/bin/sh\nSTAND_IN=${name} exec "${process.execPath}" "${agent.file}" "$@"\n`, {
      mode: 0o755,
    });
  repo.env.PATH = bin + delimiter + repo.env.PATH;
  return { ...agent, bill: () => readFileSync(agent.path('bill'), 'utf8').trim().split('\n') };
}
