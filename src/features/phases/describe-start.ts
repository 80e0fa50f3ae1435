export type { Started } from './start-phase.js';
