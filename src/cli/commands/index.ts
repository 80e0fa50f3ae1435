import { loadCommands } from '../program.js';

/** For the generator of docs/reference.md. */
export const addCommands = await loadCommands();
