import { hostname } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { AttemptEntry } from '../../plan/audit-record.js';
import { digest } from '../../plan/names.js';
import { isFinished } from '../../plan/phase.js';
import { readIfThere, writeAtomically } from '../../store/disk.js';
import type { Project } from '../project/project.js';
import type { View } from '../project/view.js';

function claimSchema() {
  const hash = z.string().regex(/^[0-9a-f]{40,64}$/);
  const texts = z.array(z.string());
  const entry = z.looseObject({ type: z.literal('attempt'), id: z.string().regex(/^[0-9a-f]{12}$/), files: texts });
  return z.object({
    /** The project's folder in the repository. */
    project: z.string(),
    phase: z.string(),
    /** `published`: verified, and waiting for its pull request. */
    stage: z.enum(['running', 'parked', 'published']),
    executor: z.string(),
    machine: z.string(),
    clone: z.string(),
    attempt: z.number(),
    branch: z.string().regex(/^[^-\s:][^\s:]*$/),
    started_at: z.string(),
    active_at: z.string(),
    file_scope: texts,
    changed: texts,
    /** The work so far. It is the claim commit's parent, so whoever fetches the claim has it. */
    head: hash.optional(),
    /** Where the branch stands on the remote. */
    pushed: hash.optional(),
    /** The audit entry to write once a published phase is merged. */
    entry: z.custom<AttemptEntry>((value) => entry.safeParse(value).success).optional(),
  });
}

/** A clone's hold on a phase: the message of the commit that a ref on the remote points at. */
export type Claim = z.output<ReturnType<typeof claimSchema>>;
export type KnownClaim = Claim & { commit: string };

let schema: ReturnType<typeof claimSchema> | undefined;

/** Undefined for a ref that is not a claim of ours to understand. */
export function parseClaim(text: string): Claim | undefined {
  try {
    schema ??= claimSchema();
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** What tells this clone from every other, a copy of its folder included. */
export function cloneId(project: Project): string {
  return digest([hostname(), project.layout.stateDir]);
}

/** What the remote held when we last looked. Reads answer from this, and never wait for the network. */
export type Seen = { at: string; tip?: string; claims: readonly KnownClaim[] };

function seenPath(project: Project): string {
  return join(project.layout.stateDir, 'remote.json');
}

export function readSeen(project: Project): Seen | undefined {
  try {
    const bytes = readIfThere(seenPath(project));
    return bytes && (JSON.parse(String(bytes)) as Seen);
  } catch {
    return undefined;
  }
}

export function writeSeen(project: Project, seen: Seen): void {
  writeAtomically(seenPath(project), JSON.stringify(seen));
}

/** Phases that other clones are working on, and those that wait for a pull request. */
export function claimsElsewhere(project: Project, { rules, plan }: Pick<View, 'rules' | 'plan'>): KnownClaim[] {
  const claims = rules.remote ? (readSeen(project)?.claims ?? []) : [];
  return claims.filter(({ phase: id, stage, clone }) => {
    const phase = plan.byId.get(id);
    return (
      !(phase && isFinished(phase)) && (stage === 'published' || (stage === 'running' && clone !== cloneId(project)))
    );
  });
}

export function holderOf({ executor, machine }: Claim): string {
  return `${executor} on ${machine}`;
}
