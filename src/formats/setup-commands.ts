/** A command that makes something of the project's own code. `pip install .` copies it. */
const BUILDS =
  /(?:^|[\s:/;&|])(?:build|compile|generate|codegen|make|tsc)(?:$|[\s:;&|.])|\bpip3? install\s+["']?\.(?![\w/.])/m;
const INSTALLS = /\b(?:npm|pnpm|yarn|bun)\b(?![^\n;&|]*--ignore-scripts)/;
/** What an install often runs, and that reads no code; or the version of a dependency that has a script's name. */
const HARMLESS =
  /^(?:(?:npx )?(?:husky|lefthook|simple-git-hooks)(?: install)?(?: \|\| (?:true|exit 0))?|[\^~]?\d[\w.-]*)$/;

/** A pattern for `git grep -E` that finds the scripts which a package manager runs when it installs. */
export const INSTALL_SCRIPT = '"(preinstall|install|postinstall|prepare)"[[:space:]]*:[[:space:]]*"[^"]*"';

/** Whether these lines of shell seem to build the project's code. `installScripts` gives the matches of `INSTALL_SCRIPT`. */
export async function buildsCode(lines: readonly string[], installScripts: () => Promise<string[]>): Promise<boolean> {
  if (lines.some((line) => BUILDS.test(line))) return true;
  if (!lines.some((line) => INSTALLS.test(line))) return false;
  return (await installScripts()).some((match) => !HARMLESS.test(match.split('"')[3] ?? ''));
}
