import { hostname } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { ListedRef } from '../../git/remote.js';
import type { AttemptEntry } from '../../plan/audit-record.js';
import { digest, slugOf } from '../../plan/names.js';
import { CHANNELS, isFinished } from '../../plan/phase.js';
import { readIfThere, writeAtomically } from '../../store/disk.js';
import type { Project } from '../project/project.js';
import type { View } from '../project/view.js';

function claimSchema() {
  const hash = z.string().regex(/^[0-9a-f]{40,64}$/);
  const texts = z.array(z.string());
  const [text, count] = [z.string().optional(), z.int().min(0).max(1e9)];
  const entry = z.object({
    type: z.literal('attempt'),
    id: z.string().regex(/^[0-9a-f]{12}$/),
    date: z.iso.datetime(),
    phase: z.string(),
    name: z.string(),
    attempt: count,
    outcome: z.enum(['completed', 'failed']),
    executor: z.string(),
    summary: text,
    problems: text,
    error: text,
    commit: hash.optional(),
    files: texts,
    files_total: count.optional(),
    out_of_scope: texts.optional(),
    checks: z.array(z.object({ command: z.string(), passed: z.boolean(), seconds: z.number() })),
    approvals: z.array(
      z.object({ kind: z.enum(['approval', 'review']), by: z.string(), via: z.enum(CHANNELS), note: text }),
    ),
    saved_ref: z.string().regex(/^\S+$/).optional(),
    trash: text,
  });
  return z.object({
    /** The project's folder in the repository. */
    project: z.string(),
    phase: z.string(),
    /** `published`: verified, and waiting for its pull request. `failed`: the base has yet to hear of it. */
    stage: z.enum(['running', 'parked', 'published', 'failed']),
    executor: z.string(),
    machine: z.string(),
    clone: z.string(),
    attempt: count,
    branch: z.string().regex(/^(?![-./])(?!.*(\.\.|\/\/|@\{))[^\s\p{Cc}:*?[\\^~]+$/u),
    started_at: z.string(),
    active_at: z.string(),
    file_scope: texts,
    changed: texts,
    /** The work so far. It is the claim commit's parent, so whoever fetches the claim has it. */
    head: hash.optional(),
    /** Where the branch stands on the remote. */
    pushed: hash.optional(),
    /** The audit entry of a failed attempt, or the one to write once a published phase is merged. */
    entry: (entry as z.ZodType<AttemptEntry>).optional(),
    /** For `failed`: the phase's count of failures. */
    failures: count.optional(),
  });
}

/** A clone's hold on a phase: the message of the commit that a ref on the remote points at. */
export type Claim = z.output<ReturnType<typeof claimSchema>>;
export type UnsignedClaim = Omit<Claim, 'project' | 'machine' | 'clone'>;
export type KnownClaim = Claim & { commit: string };

let schema: ReturnType<typeof claimSchema> | undefined;

export const CLAIMS = 'refs/phaseline/claims/';

/** The last part of the name of a phase's claim ref. */
export function claimName(project: Project, id: string): string {
  return slugOf(project.layout.prefix + id);
}

function parseClaim(text: string): Claim | undefined {
  try {
    schema ??= claimSchema();
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

type Branches = { base: string; prefix: string };

/** This project's claims among some refs. Anyone who can push may have written them, so each must hold together. */
export function readClaims(project: Project, { base, prefix }: Branches, refs: readonly ListedRef[]): KnownClaim[] {
  return refs.flatMap(({ ref, commit, parents, body }) => {
    const claim = parseClaim(body);
    if (claim?.project !== project.layout.prefix) return [];
    const { phase, head = '', branch, stage, entry } = claim;
    const outcome = { published: 'completed', failed: 'failed', running: undefined, parked: undefined }[stage];
    const sound =
      ref.endsWith(`/claims/${claimName(project, phase)}`) &&
      head === parents &&
      branch !== base &&
      entry?.outcome === outcome;
    // Only a phase's own branch is ever replaced or deleted on a claim's word.
    const pushed = branch.startsWith(prefix) ? claim.pushed : undefined;
    return sound ? [{ ...claim, pushed, entry: entry && { ...entry, phase }, commit }] : [];
  });
}

/** What tells this clone from every other, a copy of its folder included. */
export function cloneId(project: Project, machine = hostname()): string {
  return digest([machine, project.layout.stateDir]);
}

function machinesPath(project: Project): string {
  return join(project.layout.stateDir, 'machines');
}

/** The host names that this clone has claimed under. A laptop's changes with its network, a container's at each start. */
function machinesOf(project: Project): string[] {
  return String(readIfThere(machinesPath(project)) ?? '')
    .split('\n')
    .filter(Boolean);
}

export function noteMachine(project: Project): void {
  const known = machinesOf(project);
  if (!known.includes(hostname())) writeAtomically(machinesPath(project), [...known, hostname()].join('\n'));
}

export function isOwnClaim(project: Project, { clone, machine }: Claim): boolean {
  return clone === cloneId(project, machine) && (machine === hostname() || machinesOf(project).includes(machine));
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
  return claims.filter((claim) => {
    const phase = plan.byId.get(claim.phase);
    if (phase && isFinished(phase)) return false;
    return claim.stage === 'published' || (claim.stage === 'running' && !isOwnClaim(project, claim));
  });
}

export function holderOf({ executor, machine }: Claim): string {
  return `${executor} on ${machine}`;
}
