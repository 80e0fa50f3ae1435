// A person who keeps adding lines to PLAN.md, and knows nothing of phaseline's lock. Stops when stdin ends.
import { appendFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const SAVES = {
  append: (line) => appendFileSync('PLAN.md', line),
  'in place': (line) => writeFileSync('PLAN.md', readFileSync('PLAN.md', 'utf8') + line),
  rename(line) {
    writeFileSync('PLAN.md~', readFileSync('PLAN.md', 'utf8') + line);
    renameSync('PLAN.md~', 'PLAN.md');
  },
};

const writesFinished = () => JSON.parse(readFileSync('.git/phaseline/state.json', 'utf8')).revision;
const report = { edits: 0, overwritten: 0 };
process.stdin.resume();
while (!process.stdin.readableEnded) {
  const before = writesFinished();
  SAVES[process.argv[2]](`By ${process.argv[2]}, line ${report.edits++}.\n`);
  // Writes that ended while this one held its buffer are beyond saving, as under any editor.
  if (process.argv[2] !== 'append') report.overwritten += writesFinished() - before;
  await sleep(Number(process.argv[3]));
}
process.stdout.write(JSON.stringify(report));
