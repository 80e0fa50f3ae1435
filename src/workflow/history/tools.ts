import type { Operation } from '../call/operation.js';

export const HISTORY_TOOLS: readonly Operation[] = [];
