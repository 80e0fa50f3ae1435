import type { Command } from 'commander';
import { addAuditCommands } from './audit.js';
import { addDecisionCommands } from './decide.js';
import { addExchangeCommands } from './exchange.js';
import { addHistoryCommands } from './history.js';
import { addLookCommands } from './look.js';
import { addOboCommands } from './obo.js';
import { addPlanCommands } from './plan.js';
import { addServe } from './serve.js';
import { addSetupCommands } from './setup.js';
import { addTeamCommands } from './team.js';
import { addUiCommands } from './ui.js';
import { examples } from './usage.js';
import { addWorkCommands } from './work.js';

const GROUPS: Record<string, ((program: Command) => void)[]> = {
  'Set up:': [addSetupCommands, addServe],
  'Look:': [addLookCommands, addUiCommands],
  'Plan:': [addPlanCommands, addExchangeCommands],
  'Work:': [addWorkCommands, addTeamCommands],
  'Decide:': [addDecisionCommands, addOboCommands],
  'Look back:': [addAuditCommands, addHistoryCommands],
};

export function addCommands(program: Command): void {
  for (const [heading, adders] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const add of adders) add(program);
  }
  program.commandsGroup('Help:').helpCommand('help [command]', 'Show the options and examples of a command.');
  const tour = examples(
    'init --client claude',
    'add api "REST API" --parallel --file-scope src/api',
    'run -j 4 -- claude -p',
    'status --watch',
  );
  program.addHelpText(
    'after',
    `${tour}\n\nWith no command, phaseline shows the status. Exit codes: 0 done, 1 refused, 2 wrong usage.`,
  );
}
