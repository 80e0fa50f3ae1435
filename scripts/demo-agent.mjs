// Stands in for a coding agent under `phaseline run`. It gets the tax right only once its prompt has the failed check.
import { text } from 'node:stream/consumers';
import { WORK, write } from './demo-project.mjs';

const isRepair = (await text(process.stdin)).includes('520 !== 600');
write('.', isRepair ? WORK.tax : WORK.faultyTax);
console.log('VERDICT: done - withTax() adds 20%, rounded to a cent.');
