// Loaded with `node --import`. It numbers every change to the disk and every Git call, and strikes at one of them.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { CRASH_LOG: log, CRASH_AT: at, CRASH_HOW: how } = process.env;
const real = { ...fs };
const TAKE_SPACE = ['writeFileSync', 'appendFileSync', 'writeSync', 'mkdirSync', 'copyFileSync', 'cpSync', 'linkSync'];
const OTHERS = ['renameSync', 'symlinkSync', 'rmSync', 'rmdirSync', 'unlinkSync'];
const effects = [];
let inside = false;
let full = false;

function strikes(effect) {
  return effects.push(effect) - 1 === Number(at);
}

function die() {
  process.kill(process.pid, 'SIGKILL');
  for (;;);
}

function writeHalf(name, [target, data]) {
  if (/^(write|append)/.test(name)) real[name](target, data.slice(0, data.length >> 1));
}

function suffer(name, args) {
  if (strikes({ name, target: String(args[name === 'renameSync' ? 1 : 0]) })) {
    if (how !== 'before') writeHalf(name, args);
    if (how !== 'full') die();
    full = true;
  } else if (!full || !TAKE_SPACE.includes(name)) return;
  throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
}

for (const name of [...TAKE_SPACE, ...OTHERS]) {
  fs[name] = (...args) => {
    if (inside || args[0] === 1 || args[0] === 2) return real[name](...args);
    inside = true;
    try {
      suffer(name, args);
      return real[name](...args);
    } finally {
      inside = false;
    }
  };
}

// The wrapper in bin/ does the killing around a Git call.
const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  const command = program === 'git' && args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c');
  if (!command || !strikes({ name: 'git', target: command })) return spawn(program, args, options);
  const child = spawn(program, args, { ...options, env: { ...options.env, CRASH_GIT: how } });
  // Before its input is written, which is the worst moment for a child that lives on.
  if (how === 'orphan') die();
  return child;
};

syncBuiltinESMExports();
process.on('exit', () => {
  inside = true;
  if (log) real.writeFileSync(log, JSON.stringify(effects));
});
