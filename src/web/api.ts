import { boardAudit } from '../operations/dashboard/audit.js';
import { boardPatch } from '../operations/dashboard/changes.js';
import { boardChecks } from '../operations/dashboard/checks.js';
import { boardHistory } from '../operations/dashboard/history.js';
import { boardItem } from '../operations/dashboard/item.js';
import { boardLog } from '../operations/dashboard/log.js';
import { boardPanel } from '../operations/dashboard/panel.js';
import { boardReport } from '../operations/dashboard/report.js';
import { completeSession } from '../operations/obo/close.js';
import { decideItem } from '../operations/obo/walk.js';
import { answer } from '../operations/review/answer.js';
import { board, boardQueue } from '../operations/review/board.js';
import { setApproval } from '../operations/review/set-approval.js';
import { unlock } from '../operations/review/unlock.js';

/** `GET /api/<name>`, with the arguments in the query. */
export const READS = {
  board,
  landing_queue: boardQueue,
  panel: boardPanel,
  checks: boardChecks,
  patch: boardPatch,
  log: boardLog,
  item: boardItem,
  audit: boardAudit,
  turns: boardHistory,
  report: boardReport,
};

/** `POST /api/<name>`, with the arguments as JSON. */
export const ACTIONS = {
  set_approval: setApproval,
  unlock,
  answer,
  decide_item: decideItem,
  complete_session: completeSession,
};
