import { availableParallelism, cpus } from 'node:os';
import { CASES } from './cases.mjs';
import { git } from './projects.mjs';

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES);
const unknown = names.filter((name) => !Object.hasOwn(CASES, name));
if (unknown.length > 0) {
  console.error(`There is no case ${unknown.join(', ')}. Choose from: ${Object.keys(CASES).join(', ')}.`);
  process.exit(2);
}

const row = (cells) => console.log(`| ${cells.join(' | ')} |`);
console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores, ${process.platform}, Node ${process.version}, ${git('.', '--version')}`,
);
row(['work', 'phaseline', 'compared with', 'ratio', 'target', 'met']);
row(Array(6).fill('---'));
for (const name of names) {
  for (const cells of await CASES[name]())
    row([...cells.slice(0, -1), { true: 'yes', false: 'no' }[cells.at(-1)] ?? '']);
}
