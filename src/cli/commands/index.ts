import type { Command } from 'commander';
import { addAuditCommands } from './audit.js';
import { addExchangeCommands } from './exchange.js';
import { addHistoryCommands } from './history.js';
import { addOboCommands } from './obo.js';
import { addPlanCommands } from './plan.js';
import { addServe } from './serve.js';
import { addSetupCommands } from './setup.js';
import { addTeamCommands } from './team.js';
import { addUiCommands } from './ui.js';
import { addWorkCommands } from './work.js';

export function addCommands(program: Command): void {
  addSetupCommands(program);
  addServe(program);
  addUiCommands(program);
  addPlanCommands(program);
  addWorkCommands(program);
  addOboCommands(program);
  addAuditCommands(program);
  addHistoryCommands(program);
  addExchangeCommands(program);
  addTeamCommands(program);
}
