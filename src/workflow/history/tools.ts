import type { Operation } from '../call/operation.js';
import { checkpoint } from './checkpoint.js';
import { getHistory } from './get-history.js';
import { rewind } from './rewind.js';

export const HISTORY_TOOLS: readonly Operation[] = [getHistory, checkpoint, rewind];
