import type { Command } from 'commander';
import { agentVariable } from '../engine/person.js';
import { conversionOf } from '../operations/plan/convert-plan.js';
import { counted } from '../plan/names.js';
import { askLine } from './ask-line.js';
import { canAsk, projectFor } from './run-operation.js';
import { print } from './terminal.js';
import { phaseLines } from './views/exchange.js';

/** Shows a person at a terminal the phases that a PLAN.md of prose would get, and asks whether it shall. */
export async function offerConversion(command: Command): Promise<boolean> {
  if (!canAsk(command) || agentVariable()) return false;
  const conversion = conversionOf((await projectFor(command, true)).project);
  if ('reason' in conversion) return false;
  const { phases, notes } = conversion;
  print(['PLAN.md has no list of phases. Its text gives these:', ...phaseLines(phases, notes)].join('\n'));
  const answer = await askLine(`List ${counted(phases.length, 'phase')} above the text, which stays as it is? (y/N) `);
  return /^y/i.test(answer ?? '');
}
