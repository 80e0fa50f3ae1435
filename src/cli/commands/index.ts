import type { CliCommand } from '../program.js';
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
import { addWorkCommands } from './work.js';

const GROUPS: Record<string, ((program: CliCommand) => void)[]> = {
  'Set up:': [addSetupCommands, addServe],
  'Look:': [addLookCommands, addUiCommands],
  'Plan:': [addPlanCommands, addExchangeCommands],
  'Work:': [addWorkCommands, addTeamCommands],
  'Decide:': [addDecisionCommands, addOboCommands],
  'Look back:': [addAuditCommands, addHistoryCommands],
};

export function addCommands(program: CliCommand): void {
  for (const [heading, adders] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const add of adders) add(program);
  }
  program.commandsGroup('Help:').helpCommand('help [command]', 'Show the options and examples of a command.');
  program.examples(
    'init --client claude',
    'add api "REST API" --parallel --file-scope src/api',
    'run -j 4 --agent claude',
    'status --watch',
  );
  const ending = 'With no command, phaseline shows the status. Exit codes: 0 done, 1 refused, 2 wrong usage.';
  program.addHelpText('after', `\n${ending}`);
}
