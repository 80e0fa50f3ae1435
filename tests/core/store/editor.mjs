// A person who keeps adding lines to PLAN.md, and knows nothing of phaseline's lock. Stops when stdin ends.
import { closeSync, fstatSync, openSync, readdirSync, readFileSync, renameSync, statSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const [way, pause] = process.argv.slice(2);
const writesFinished = () => JSON.parse(readFileSync('.git/phaseline/state.json', 'utf8')).revision;

/** True if the save is known to have missed the instant between phaseline's last look and its rename. */
function save(text, line) {
  const file = openSync(way === 'rename' ? 'PLAN.md~' : 'PLAN.md', way === 'append' ? 'a' : 'w');
  writeSync(file, way === 'append' ? line : text + line);
  if (way === 'rename') renameSync('PLAN.md~', 'PLAN.md');
  // A draft exists from before that look until the rename.
  const drafting = readdirSync('.git/phaseline').some((name) => name.startsWith('.PLAN.md.'));
  const inPlace = statSync('PLAN.md').ino === fstatSync(file).ino;
  closeSync(file);
  return !drafting && inPlace;
}

const report = { edits: 0, clear: 0, overwritten: 0, vanished: [] };
let owed = [];
process.stdin.resume();
for (;;) {
  const before = writesFinished();
  const text = readFileSync('PLAN.md', 'utf8');
  report.vanished.push(...owed.filter((line) => !text.includes(line)));
  if (process.stdin.readableEnded) break;
  const line = `By ${way}, line ${report.edits++}.\n`;
  const clear = save(text, line);
  if (clear) report.clear++;
  owed = clear ? (text + line).match(/^By .*\n/gm) : [];
  // Writes that ended while this one held its buffer are beyond saving, as under any editor.
  if (way !== 'append') report.overwritten += writesFinished() - before;
  await sleep(Number(pause));
}
process.stdout.write(JSON.stringify(report));
