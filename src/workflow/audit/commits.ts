import { readTrailers, type Trailers } from '../../files/audit/seal.js';
import { commitsMentioning } from '../../git/commits.js';
import type { Project } from '../project/project.js';

export type SealingCommit = Trailers & { commit: string; parents: string[] };

/** The commits reachable from `tip`, by any parent, that seal records; newest first. */
export async function sealingCommits({ checkout }: Project, tip: string): Promise<SealingCommit[]> {
  return (await commitsMentioning(checkout, tip, 'Phaseline-Entry: '))
    .map(({ commit, parents, message }) => ({ commit, parents, ...readTrailers(message) }))
    .filter(({ seals }) => seals.length > 0);
}
