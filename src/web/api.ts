import { listAudit } from '../workflow/audit/list.js';
import { board } from '../workflow/board.js';
import { boardChecks } from '../workflow/board-checks.js';
import { boardPhase } from '../workflow/board-phase.js';
import { getHistory } from '../workflow/history/get-history.js';
import { setApproval } from '../workflow/set-approval.js';
import { unlock } from '../workflow/unlock.js';

/** `GET /api/<name>`, with the arguments in the query. */
export const READS = { board, phase: boardPhase, checks: boardChecks, audit: listAudit, history: getHistory };

/** `POST /api/<name>`, with the arguments as JSON. */
export const ACTIONS = { set_approval: setApproval, unlock };
