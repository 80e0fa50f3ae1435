import { editPlan } from '../../src/files/plan/edit.js';
import { readPlan } from '../../src/files/plan/plan-file.js';

export const fenced = (yaml, body = '') => `---\n${yaml}\n---\n${body}`;
export const read = (text) => readPlan(Buffer.from(text));
export const edited = (text, ...edits) => editPlan(read(text), edits).bytes.toString();
export const set = (id, fields) => ({ op: 'set', id, fields });
export const add = (phase, after?) => ({ op: 'add', phase, after });
export const remove = (id) => ({ op: 'remove', id });

/** A plan whose phases are given as the inside of flow mappings. */
export const planOf = (...phases) => fenced(`phases:\n${phases.map((phase) => `  - {${phase}}`).join('\n')}`);

export function thrown(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
  throw new Error('Nothing was thrown.');
}
