import type { Project } from '../../../core/project.js';
import { type Origin, readConfig, setConfigIn } from '../../../platform/git/config.js';
import { type GitCommand, operandsOf } from '../../../platform/git/trace.js';
import type { Snapshot } from './snapshot.js';

const WRITING_FLAG = /^--(?:unset|unset-all|add|replace-all)$/;
const WRITING_VERB = /^(?:set|unset)$/;

function sets(command: GitCommand, key: string): boolean {
  const { name, args, code } = command;
  const [lower, operands] = [key.toLowerCase(), operandsOf(command).map((operand) => operand.toLowerCase())];
  const [verb = '', ...rest] = operands;
  if (code) return false;
  if (name === 'init') return lower.startsWith('core.');
  if (name === 'remote')
    return /^(?:add|rename|remove|rm|set-)/.test(verb) && rest.some((remote) => lower.startsWith(`remote.${remote}.`));
  if (name !== 'config' || verb === 'get' || args.some((arg) => arg.startsWith('--get'))) return false;
  if (args.some((arg) => arg.endsWith('-section'))) return operands.some((section) => lower.startsWith(`${section}.`));
  const at = args.findIndex((arg) => arg.toLowerCase() === lower);
  // With nothing after it, a key is only read.
  return at >= 0 && (at < args.length - 1 || WRITING_VERB.test(verb) || args.some((arg) => WRITING_FLAG.test(arg)));
}

/** Puts back the settings that an agent's Git commands changed, which every checkout shares. Gives their keys. */
export async function restoreConfig(
  { checkout }: Project,
  before: Snapshot,
  commands: readonly GitCommand[],
): Promise<string[]> {
  if (commands.length === 0) return [];
  const { origins: now } = await readConfig(checkout);
  const restored = new Set<string>();
  for (const [file, key] of new Map(
    [...before.config, ...now].map(([file, key]) => [`${key} ${file}`, [file, key] as const]),
  ).values()) {
    const valuesIn = (all: readonly Origin[]): string[] =>
      all.flatMap((origin) => (origin[0] === file && origin[1] === key ? origin[2] : []));
    const was = valuesIn(before.config);
    if (JSON.stringify(was) === JSON.stringify(valuesIn(now)) || !commands.some((each) => sets(each, key))) continue;
    await setConfigIn(checkout, file, key, was);
    restored.add(key);
  }
  return [...restored];
}
