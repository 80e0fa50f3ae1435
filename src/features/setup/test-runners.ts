import { Folder } from '../../toolchains/folder.js';

type RunnerFix = { runner: string; fix: string };

const SCRIPT_ENDINGS = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs', 'json'];

/** Judged from the runners' settings; nothing is run. `worktrees` is relative to `dir`, with forward slashes. */
export function runnersThatEnterWorktrees(dir: string, worktrees: string): RunnerFix[] {
  const folder = new Folder(dir);
  const top = worktrees.split('/')[0] as string;
  const json = folder.json('package.json');
  const scripts = Object.values(json.scripts ?? {}).join('\n');
  const settingsOf = (...stems: string[]): { file?: string; text: string } => {
    const names = stems.flatMap((stem) => SCRIPT_ENDINGS.map((end) => `${stem}.${end}`));
    const file = names.find((name) => folder.has(name));
    return { file, text: `${file ? folder.text(file) : ''}\n${scripts}` };
  };
  const found: RunnerFix[] = [];

  const vitest = settingsOf('vitest.config', 'vite.config');
  const anchored = /\b(?:include:\s*\[\s*['"`](?!\*\*)|dir:|--dir\b)/;
  if (/\bvitest\b/.test(scripts) && !vitest.text.includes(top) && !anchored.test(vitest.text)) {
    const line = `exclude: ['**/node_modules/**', '${top}/**']`;
    found.push({ runner: 'Vitest', fix: `Under test in ${vitest.file ?? 'vitest.config.js'}, add: ${line}` });
  }

  const jest = settingsOf('jest.config');
  const jestText = jest.text + JSON.stringify(json.jest ?? '');
  if (/\bjest\b/.test(scripts) && !jestText.includes(top) && !/^[^/\n]*\b(?:roots|rootDir)["']?:/m.test(jestText)) {
    const line = `"modulePathIgnorePatterns": ["<rootDir>/${top}/"]`;
    found.push({ runner: 'Jest', fix: `In ${jest.file ?? 'package.json, under "jest"'}, add: ${line}` });
  }

  if (/\bnode(?: +--\S+)* +--test(?: +--\S+)* *(?:$|[&|;])/m.test(scripts)) {
    const fix = 'Name your test files in the script, as in "node --test test/*.js"';
    found.push({ runner: 'node --test', fix });
  }

  // pytest leaves out hidden folders, unless its own list replaces that default.
  for (const file of ['pytest.ini', 'pyproject.toml', 'tox.ini', 'setup.cfg']) {
    const text = folder.text(file);
    if (!/^\[(?:tool[.:])?pytest/m.test(text) || /^testpaths\b/m.test(text) || text.includes(top)) continue;
    const skipsHidden = !/^norecursedirs\b/m.test(text) || /[\s"'=]\.\*[\s"']/.test(text);
    if (!top.startsWith('.') || !skipsHidden)
      found.push({ runner: 'pytest', fix: `In ${file}, add ${top} to norecursedirs` });
  }
  return found;
}
