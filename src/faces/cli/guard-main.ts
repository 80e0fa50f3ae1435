import { runGuard } from './guard.js';

void runGuard();
