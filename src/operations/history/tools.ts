import type { Operation } from '../../engine/operation.js';
import { checkpoint } from './checkpoint.js';
import { getHistory } from './get-history.js';
import { revertPhase } from './revert-phase.js';
import { rewind } from './rewind.js';

export const HISTORY_TOOLS: readonly Operation[] = [getHistory, checkpoint, rewind, revertPhase];
