/** @deprecated */
export { PHASE_KEYS as PHASE_KEY_TABLE } from './phase.js';
