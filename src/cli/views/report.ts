import { report } from '../../operations/audit/report.js';
import { reportAsMarkdown } from '../../operations/audit/report-page.js';
import type { Actions } from '../actions.js';
import { runOperation } from '../run-operation.js';

export const ACTIONS = {
  report: (command) => runOperation(command, report, {}, reportAsMarkdown),
} satisfies Actions;
