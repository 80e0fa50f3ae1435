import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../disk/disk.js';
import { Checkout } from './checkout.js';

export function declaredSubmodules(checkout: Checkout): string[] {
  const declared = String(readIfThere(join(checkout.top, '.gitmodules')) ?? '');
  return [...declared.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm)].map(([, path = '']) => path);
}

/** The submodules that are checked out, at any depth, each before its own. Paths are relative to `checkout`. */
export function submodulesOf(checkout: Checkout): { path: string; checkout: Checkout }[] {
  return declaredSubmodules(checkout).flatMap((path) => {
    const top = join(checkout.top, path);
    const inner = top.length > checkout.top.length + 1 && !path.split('/').includes('..') && Checkout.at(top);
    if (!inner) return [];
    const deeper = submodulesOf(inner).map((its) => ({ ...its, path: `${path}/${its.path}` }));
    return [{ path, checkout: inner }, ...deeper];
  });
}

/** The repositories under a Git directory's `modules`, checked out or not, relative to it. */
export function repositoriesIn(modules: string): string[] {
  const entries = existsSync(modules) ? readdirSync(modules, { withFileTypes: true }) : [];
  return entries.flatMap((entry) => {
    if (!entry.isDirectory()) return [];
    const isRepository = existsSync(join(modules, entry.name, 'HEAD'));
    const below = isRepository ? `${entry.name}/modules` : entry.name;
    return [
      ...(isRepository ? [entry.name] : []),
      ...repositoriesIn(join(modules, below)).map((its) => `${below}/${its}`),
    ];
  });
}
