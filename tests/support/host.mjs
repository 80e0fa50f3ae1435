// Runs the built server on real stdio for one test after another. Each gets a fresh evaluation of the bundle, so no
// state carries over; only Node's start and the compiling, which are most of a short test's cost, are paid once.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

const cli = new URL('../../dist/cli.js', import.meta.url);
const filename = fileURLToPath(new URL('main.cjs', cli));
const script = new Script(`(function (require, bundleUrl) {${readFileSync(filename, 'utf8')}\n})`, { filename });
const emitters = [process, process.stdin, process.stdout, process.stderr];
let ours = [];
/** A repeating timer that is left running would keep its whole server in memory. */
const intervals = [];
const { setInterval } = globalThis;
globalThis.setInterval = (...args) => intervals[intervals.push(setInterval(...args)) - 1];

function listeners() {
  return emitters.flatMap((emitter) =>
    emitter.eventNames().flatMap((event) => emitter.listeners(event).map((listener) => ({ emitter, event, listener }))),
  );
}

function start({ args, cwd, env }) {
  ours = listeners().map(({ listener }) => listener);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [process.execPath, fileURLToPath(cli), 'serve', ...args];
  script.runInThisContext()(createRequire(cli), cli.href);
}

/** Drops the server, unless it still has a timer, a child or a file operation under way. */
function rest(tries = 10) {
  const idle = process.getActiveResourcesInfo().every((kind) => /^(PipeWrap|TTYWrap|Immediate)$/.test(kind));
  // simple-git leaves a timer of 50 ms behind. A timer of ours would count as the server's while it runs.
  if (!idle && tries > 0) return setTimeout(() => setImmediate(rest, tries - 1), 10);
  if (idle) {
    for (const { emitter, event, listener } of listeners()) if (!ours.includes(listener)) emitter.off(event, listener);
    intervals.splice(0).forEach(clearInterval);
    process.chdir(fileURLToPath(new URL('.', import.meta.url)));
  }
  process.send(idle);
}

process.on('message', (message) => (message === 'rest' ? rest() : start(message)));
