// Loaded into a server. An editor saves PLAN.md once in each call, one file operation later than in the call before.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename } from 'node:path';

const { EDITOR_WAY: way, EDITOR_LOG: log } = process.env;
const real = { ...fs };
let [moment, count, buffer, inside] = [0, 0, '', false];

const SAVES = {
  append: (line) => real.appendFileSync('PLAN.md', line),
  'in place': (line) => real.writeFileSync('PLAN.md', real.readFileSync('PLAN.md', 'utf8') + line),
  'a stale buffer': (line) => real.writeFileSync('PLAN.md', buffer + line),
  rename(line) {
    real.writeFileSync('PLAN.md~', real.readFileSync('PLAN.md', 'utf8') + line);
    real.renameSync('PLAN.md~', 'PLAN.md');
  },
};

function step(name, target) {
  if (count === 0) buffer = real.readFileSync('PLAN.md', 'utf8');
  if (count++ !== moment) return;
  const line = `Line ${moment++}.\n`;
  count = Infinity;
  SAVES[way](line);
  real.writeFileSync(log, JSON.stringify({ line, before: `${name} ${basename(target)}` }));
}

for (const name of ['openSync', 'readFileSync', 'statSync', 'renameSync', 'rmSync']) {
  fs[name] = (...args) => {
    const target = String(args[name === 'renameSync' ? 1 : 0]);
    if (inside) return real[name](...args);
    inside = true;
    try {
      if (/PLAN\.md|intent\.json/.test(target)) step(name, target);
      return real[name](...args);
    } finally {
      inside = false;
    }
  };
}
syncBuiltinESMExports();

const write = process.stdout.write.bind(process.stdout);
process.stdout.write = (...reply) => {
  count = 0;
  return write(...reply);
};
