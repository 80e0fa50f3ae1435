import type { Operation } from '../call/operation.js';

export const OBO_TOOLS: readonly Operation[] = [];
export const OBOE_TOOLS: readonly Operation[] = [];
