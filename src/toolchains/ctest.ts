import { join } from 'node:path';
import { namesIn, statOf } from '../system/trash.js';
import type { Folder } from './folder.js';

/** It is made anew when a run of CTest begins. */
const LOG = 'Testing/Temporary/LastTest.log';
const CMAKES_OWN = /^(?:CMakeFiles|Testing|_deps|CMakeCache\.txt|Makefile|\.ninja_\w+|.*\.(?:cmake|ninja))$/;

/** What was written in a build since CTest last began there. Nothing where the file system does not record births. */
export function writtenByTests({ path }: Folder): string[] {
  const began = statOf(join(path, LOG))?.birthtimeMs;
  if (!began) return [];
  const under = (dir: string): string[] =>
    namesIn(join(path, dir)).flatMap((name) => {
      const stats = CMAKES_OWN.test(name) ? undefined : statOf(join(path, dir, name));
      if (!stats) return [];
      if (stats.isDirectory()) return stats.birthtimeMs >= began ? dir + name : under(`${dir}${name}/`);
      return stats.ctimeMs >= began ? dir + name : [];
    });
  return under('');
}
