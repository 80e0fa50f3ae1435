import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readLog } from '../../../src/files/audit-log/log-file.js';
import { Repo } from '../../support/repo.js';
import { done, heldCommand, until } from '../../support/watch.js';

/** Fails where a phase has left a file named BAD, and notes which phases each run was for. */
export const CHECK = 'echo "$PHASELINE_PHASES" >> "$HOME/runs"; ! find . -name BAD | grep .';

export function linesIn({ env }, name = 'runs') {
  return readFileSync(join(env.HOME, name), { encoding: 'utf8', flag: 'a+' }).split('\n').filter(Boolean);
}

export function entriesOf(repo) {
  return readLog(readFileSync(repo.path('AGENTS.md'))).records.filter(({ type }) => type === 'attempt');
}

export function parallel(ids, fields = {}) {
  return ids.map((id) => ({ id, parallel: true, file_scope: [`${id}/**`], ...fields[id] }));
}

/** A project under clean checks, whose phase "gate" can keep the slot until the others have lined up. */
export class Line {
  static async create(ids, { rules, fields, files, make = (options) => Repo.create(options) } = {}) {
    const gate = heldCommand();
    const phases = parallel(['gate', ...ids], { ...fields, gate: { verify: gate.command, ...fields?.gate } });
    const repo = make({ phases, files, rules: { checks: 'clean', verify: CHECK, ...rules } });
    return Object.assign(new Line(), { repo, gate, agent: await repo.agent(), replies: {} });
  }

  async queue() {
    return (await this.agent.call('get_project_state')).queue;
  }

  async shut() {
    await this.agent.work('gate', { 'gate/file': 'gate\n' });
    this.replies.gate = this.agent.try('complete_phase', done('gate'));
    await this.gate.started();
  }

  async waitsInLine(id) {
    await until(async () => (await this.queue()).waiting.some(({ phase_id }) => phase_id === id));
  }

  /** Works a phase, and asks for its landing through a server of its own unless one is given. */
  async join(id, files = { [`${id}/file`]: `${id}\n` }, { agent, options } = {}) {
    const server = agent ?? (await this.repo.agent());
    const { workspace } = await server.work(id, files);
    this.replies[id] = server.try('complete_phase', done(id), options).catch((error) => ({ gone: error }));
    await this.waitsInLine(id);
    return { server, workspace: this.repo.at(workspace) };
  }

  /** Each phase's status or error code. */
  async open() {
    this.gate.release();
    for (const [id, reply] of Object.entries(this.replies)) this.replies[id] = await reply;
    return Object.fromEntries(
      Object.entries(this.replies).map(([id, { status, error }]) => [id, status ?? error?.code]),
    );
  }

  /** The runs after the gate's. */
  get runs() {
    return linesIn(this.repo).slice(1);
  }
}
