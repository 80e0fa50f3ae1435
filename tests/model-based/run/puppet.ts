import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { scripted, standIns } from '../../features/runner/scripted.js';

/**
 * An agent that the test steers through files. At each turn it reports its prompt, and then runs what it is told in its
 * own process, with the environment and the confinement that `run` gave it. So one seeded loop makes every choice.
 */

const OBEY = `
  const turn = require('node:crypto').randomUUID();
  const post = (name, value) => {
    fs.writeFileSync(note(turn + '.draft'), JSON.stringify(value));
    fs.renameSync(note(turn + '.draft'), note(name));
  };
  post(turn + '.turn', { id, prompt: input, cwd: process.cwd(), env: process.env });
  for (let step = 0; ; step++) {
    waitFor(() => noted(turn + '.order' + step) || !noted('calls'));
    const { script, words } = JSON.parse(fs.readFileSync(note(turn + '.order' + step), 'utf8'));
    if (script === undefined) end(words);
    const { status, stdout, stderr } = require('node:child_process').spawnSync('sh', ['-ec', script], { encoding: 'utf8' });
    post(turn + '.reply' + step, { ok: status === 0, stdout, stderr });
  }`;

/**
 * The person's check. It fails on broken work, and prints a secret as it does. With a STAGE, flaky work passes the second
 * time, and a check that has passed waits for the test if it is asked to.
 */
export const CHECK = `
[ -z "$GH_TOKEN" ] || touch "$STAGE/check-had-token"
for work in p*/work.txt; do
  [ -e "$work" ] || continue
  tried="$STAGE/tried $(cat "$work")"
  if grep -q flaky "$work" && [ -n "$STAGE" ]; then
    [ ! -e "$tried" ] || continue
    touch "$tried"
  fi
  if grep -q broken "$work"; then echo "$work failed: mysql -p$DB_PASSWORD"; exit 1; fi
done
for work in p*/work.txt; do
  hold="$STAGE/\${work%/*}"
  [ -n "$STAGE" ] && [ -e "$hold.hold" ] || continue
  cat "$work" > "$hold.hold"
  mv "$hold.hold" "$hold.check"
  while [ -e "$hold.check" ]; do sleep 0.05; done
done
`;

/** Milliseconds between looks at the files. */
export const PAUSE = 20;

/** An agent in its turn, waiting for orders. */
class Turn {
  steps = 0;

  constructor(file, run) {
    Object.assign(this, JSON.parse(readFileSync(`${file}.turn`, 'utf8')), { file, run });
    rmSync(`${file}.turn`);
  }

  order(order) {
    writeFileSync(`${this.file}.next`, JSON.stringify(order));
    renameSync(`${this.file}.next`, `${this.file}.order${this.steps}`);
    return `${this.file}.reply${this.steps++}`;
  }

  /** Runs a script that may fail. If `run` has ended the agent, `isOver` is set. */
  async try(script) {
    const reply = this.order({ script });
    while (!existsSync(reply) && !this.run.hasEnded) await sleep(PAUSE);
    return existsSync(reply) ? JSON.parse(readFileSync(reply, 'utf8')) : { ok: false, isOver: true, stdout: '' };
  }

  async sh(script) {
    const { ok, isOver, stdout, stderr } = await this.try(script);
    if (!ok && !isOver) throw new Error(`The agent of ${this.id} could not run: ${script}\n${stderr}`);
    return stdout.trim();
  }

  end(words) {
    this.order({ words });
  }
}

export class Puppet {
  /** `agent` is 'claude', for a stand-in behind the real adapter, or 'command'. */
  constructor(repo, agent) {
    const isPlain = agent === 'command';
    this.agent = isPlain
      ? scripted(`const end = (words) => { fs.writeSync(1, words + '\\n'); process.exit(0); };${OBEY}`)
      : standIns(repo, `const end = answer;${OBEY}`);
    this.args = (...flags) => (isPlain ? this.agent.args(...flags) : ['run', '--agent', agent, ...flags]);
    this.stage = this.agent.path('');
    repo.env.STAGE = this.stage;
  }

  /** The next check that passes on this phase's work waits for the test. */
  holdCheck(id) {
    this.agent.note(`${id}.hold`);
  }

  waiting() {
    return readdirSync(this.stage).filter((name) => /\.(turn|check)$/.test(name));
  }

  /** A turn or a held check that waits for the test, if there is one. */
  next(run) {
    const [name] = this.waiting();
    if (!name) return {};
    const [stem, kind] = name.split('.');
    if (kind === 'turn') return { turn: new Turn(this.agent.path(stem), run) };
    const file = this.agent.path(name);
    return { check: { id: stem, draft: readFileSync(file, 'utf8').trim(), release: () => rmSync(file) } };
  }

  /** A run that halts may end a turn before the test has taken it up. */
  forgetWaiting() {
    for (const name of this.waiting()) rmSync(this.agent.path(name));
  }
}
