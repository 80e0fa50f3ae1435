import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ifPossible } from '../system/if-possible.js';
import { namesIn } from '../system/trash.js';
import { Folder } from './folder.js';
import type { CheckSite } from './toolchain.js';

/** Installing and building import none of the project. */
const ISOLATED = /\bpython[\d.]*(?: -[A-Za-z]+)*? -[bBdOPqsuv]*[IE](?![A-Za-z]*(?: -[A-Za-z]+)* (?:pip|venv|build)\b)/;

/** The folders from which packages were installed into a venv, by path or as editable. */
function localSourcesOf(venv: string): string[] {
  const homes = [join(venv, 'Lib'), ...namesIn(join(venv, 'lib')).map((name) => join(venv, 'lib', name))];
  return homes.flatMap((home) => {
    const packages = new Folder(join(home, 'site-packages'));
    const urls = namesIn(packages.path).map((name) => packages.json(`${name}/direct_url.json`).url);
    return urls.flatMap((url) => ifPossible(() => fileURLToPath(String(url))) ?? []);
  });
}

/** Why checks that run Python in such a way, in `venv`, would test another checkout's code. */
export function leakOfIsolatedPython(
  { shell, isForeign }: CheckSite,
  venv: string | undefined,
): { cause: string; fix: string } | undefined {
  const [command] = ISOLATED.exec(shell) ?? [];
  const source = command && venv && localSourcesOf(venv).find(isForeign);
  if (!source) return undefined;
  return {
    cause: `"${command}" would import what ${venv} has installed from ${source}, which is another checkout.`,
    fix: 'Take that option out of the check, or have setup in SPEC.md give each checkout a .venv of its own.',
  };
}
