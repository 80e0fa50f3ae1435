import { boardAudit } from '../../features/audit/list.js';
import { boardReport } from '../../features/audit/report.js';
import { boardHistory } from '../../features/history/get-history.js';
import { boardChecks, boardPanel, boardPatch } from '../../features/phases/dashboard-panel.js';
import { board, boardQueue } from '../../features/reviews/dashboard/board.js';
import { setApproval, unlock } from '../../features/reviews/decisions.js';
import { answer } from '../../features/reviews/questions.js';
import { completeSession } from '../../features/reviews/sessions/close.js';
import { boardItem, decideItem } from '../../features/reviews/sessions/walk.js';
import { boardLog } from '../../features/runner/logs.js';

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
