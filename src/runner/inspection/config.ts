import type { Project } from '../../engine/project.js';
import { type Origin, readConfig, setConfigIn } from '../../git/config.js';
import { type GitCommand, operandsOf } from '../../git/trace.js';
import type { Snapshot } from './snapshot.js';

function sets(command: GitCommand, key: string): boolean {
  const [lower, operands] = [key.toLowerCase(), operandsOf(command).map((operand) => operand.toLowerCase())];
  if (command.code) return false;
  if (command.name === 'init') return lower.startsWith('core.');
  if (command.name === 'remote') return operands.slice(1).some((name) => lower.startsWith(`remote.${name}.`));
  const isSection = command.args.some((arg) => arg.endsWith('-section'));
  return (
    command.name === 'config' && operands.some((name) => (isSection ? lower.startsWith(`${name}.`) : lower === name))
  );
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
