/** Where claims are on the remote, and how they are read. */
import type { Project } from '../engine/project.js';
import type { ListedRef } from '../git/remote.js';
import { slugOf } from '../plan/names.js';
import { type CommittedClaim, claimSchema, type RemoteState } from '../store/claims.js';
import { ifPossible } from '../system/if-possible.js';

export const CLAIMS = 'refs/phaseline/claims/';

/** The last part of the name of a phase's claim ref. */
export function claimName(project: Project, id: string): string {
  return slugOf(project.layout.prefix + id);
}

type Branches = { base: string; prefix: string };

/** This project's claims among some refs. Anyone who can push may have written them, so each is validated. */
export function readClaims(
  project: Project,
  { base, prefix }: Branches,
  refs: readonly ListedRef[],
): Pick<RemoteState, 'claims' | 'unreadable'> {
  const claims: CommittedClaim[] = [];
  const unreadable: [name: string, commit: string][] = [];
  for (const { ref, commit, parents, body } of refs) {
    const claim = claimSchema.safeParse(ifPossible(() => JSON.parse(body))).data;
    const outcome =
      claim && { published: 'completed', failed: 'failed', running: undefined, parked: undefined }[claim.stage];
    if (
      claim?.project !== project.layout.prefix ||
      !ref.endsWith(`/claims/${claimName(project, claim.phase)}`) ||
      (claim.head ?? '') !== parents ||
      claim.branch === base ||
      claim.entry?.outcome !== outcome
    ) {
      unreadable.push([ref.slice(ref.indexOf('/claims/') + '/claims/'.length), commit]);
      continue;
    }
    // Only a phase's own branch is ever replaced or deleted on a claim's word.
    const pushed = claim.branch.startsWith(prefix) ? claim.pushed : undefined;
    claims.push({ ...claim, pushed, entry: claim.entry && { ...claim.entry, phase: claim.phase }, commit });
  }
  return { claims, unreadable: Object.fromEntries(unreadable) };
}
