import { findPrograms } from '../../platform/process/programs.js';
import type { Folder } from '../../toolchains/folder.js';
import type { Command } from '../../toolchains/scripts/commands.js';
import { TOOLCHAINS } from '../../toolchains/toolchains.js';

const BUILT_IN =
  /^(?:[.:[\]]+|source|export|set|unset|exit|return|test|echo|printf|true|false|eval|read|trap|wait|shift|local|umask|ulimit|command|type|pushd|popd|break|continue)$/;

/** The programs that the commands name and this machine lacks. Paths are the project's own files, and are passed over. */
export function missingPrograms(commands: readonly Command[], project: Folder): string[] {
  const folders = TOOLCHAINS.flatMap(({ programFolders = [] }) => programFolders);
  const isFound = (name: string): boolean =>
    findPrograms(name, project.path).length > 0 || project.has(...folders.map((dir) => `${dir}/${name}`));
  const names = commands.flatMap(({ program, words }) => {
    // A runner such as `uv run` brings what it runs.
    const further =
      program === words[0] ? TOOLCHAINS.flatMap(({ programOf }) => programOf?.(words.join(' ')) ?? []) : [];
    return [program, ...further].filter((name) => /^[\w.+-]+$/.test(name) && !BUILT_IN.test(name));
  });
  return [...new Set(names)].filter((name) => !isFound(name));
}
