import { homeFolder } from '../../platform/disk/disk.js';
import { entriesIn, jsonIn, textsIn, valueAt } from '../folder.js';
import type { Toolchain } from '../toolchain.js';

/** Its source and its tests are written as Node's are. */
export const deno: Toolchain = {
  language: 'Deno',
  manifest: /^deno\.jsonc?$/,
  caches: () => [homeFolder('.cache/deno', 'DENO_DIR')],
  lockfiles: ['deno.lock'],
  includes: () => true,
  commands(folder) {
    const hasTask = valueAt(folder.json(folder.has('deno.json') ? 'deno.json' : 'deno.jsonc'), 'tasks', 'test');
    // Beside a package.json it may only be there for publishing.
    return { test: hasTask ? 'deno task test' : folder.has('package.json') ? undefined : 'deno test' };
  },

  checks: {
    test: /^deno (?:task )?test(?: |$)/,
    types: /^deno check(?: |$)/,
    lint: /^deno (?:lint|fmt .*--check)(?: |$)/,
  },
  task: /^deno task ([\w:-]+)/,
  isPureInstall: (command) => /^deno install(?: --frozen)?$/.test(command),

  settings: [
    {
      path: /(?:^|\/)deno\.jsonc?$/,
      read(text) {
        const { test = null, exclude, tasks } = jsonIn(text);
        const checks = entriesIn(tasks).filter(([name]) => /test|lint|check/.test(name));
        const listed = checks.map((task) => JSON.stringify(task));
        return { fixed: [...(test ? [test] : []), ...textsIn(exclude)], listed };
      },
    },
  ],
};
