import type { Toolchain } from '../toolchain.js';

export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
export const JUSTFILES = ['justfile', 'Justfile', '.justfile'];

/** Make and just. They have no language of their own, and run other toolchains' commands. */
export const make: Toolchain = {
  language: 'Make',
  manifest: /^(?:GNUmakefile|[Mm]akefile|\.?[Jj]ustfile)$/,
  includes: () => true,
  commands(folder) {
    const goal = ['test', 'check', 'tests'].find((name) =>
      new RegExp(`^(?:[\\w-]+ +)*${name}(?: +[\\w-]+)*[ \\t]*:(?!:?=)`, 'm').test(folder.text(...MAKEFILES)),
    );
    const hasRecipe = /^@?test[ \t]*(\*\w+)?:(?!=)/m.test(folder.text(...JUSTFILES));
    return { test: goal ? `make ${goal}` : hasRecipe ? 'just test' : undefined };
  },
  task: /^(?:make|just)(?: -[\w-]+| \w+=\S*)*(?: (?:clean|all))* ([\w:.-]+)(?: -[\w-]+| \w+=\S*)*$/,
};
