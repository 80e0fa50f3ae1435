import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { simpleGit } from 'simple-git';
import { Refusal } from '../../model/refusal.js';
import { afterAwake } from '../awake-clock.js';
import { readOnlyRefusal } from '../disk/disk.js';
import { childMark } from '../live-processes.js';
import { cleanEnvironment } from '../process/environment.js';

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  config?: readonly string[];
  /** The command may run programs that outlive it and keep even its stdout open, so its exit is what counts. */
  hooks?: boolean;
  /** Milliseconds of silence after which Git is stopped. */
  timeout?: number;
}

export interface GitResult {
  code: number;
  stdout: Buffer;
  stderr: string;
  timedOut: boolean;
}

let gitEnvironment: Record<string, string> | undefined;

function neverPrompting(): Record<string, string> {
  const { GPG_TTY: _terminal, ...inherited } = cleanEnvironment();
  return {
    ...inherited,
    LANGUAGE: 'en',
    GIT_TERMINAL_PROMPT: '0',
    GIT_EDITOR: ':',
    GCM_INTERACTIVE: 'never',
    SSH_ASKPASS: 'false',
    SSH_ASKPASS_REQUIRE: 'force',
  };
}

/** Lets the last output of a Git that has exited come in. Any command's hook or filter may leave its stderr held open. */
async function drain(pipe: Socket, mayBeHeld = false): Promise<void> {
  if (pipe.closed) return;
  const signal = mayBeHeld ? AbortSignal.timeout(50) : undefined;
  // If this process was too busy to read in that time, one more turn of the event loop does it.
  await once(pipe, 'close', { signal }).catch(() => setImmediate());
  // What holds it open must neither fill our memory nor keep our process alive.
  if (!pipe.destroyed) pipe.removeAllListeners('data').resume().unref();
}

async function spawnGit(cwd: string, args: readonly string[], options: GitOptions): Promise<GitResult> {
  gitEnvironment ??= neverPrompting();
  const env = options.env ? { ...gitEnvironment, ...options.env } : gitEnvironment;
  let result: (() => GitResult) | undefined;
  let pipes: { out: Socket; err: Socket } | undefined;
  // The time-out of simple-git would count a sleep of the machine as silence.
  const stop = new AbortController();
  const silence = options.timeout ? afterAwake(options.timeout, () => stop.abort()) : undefined;
  const running = simpleGit({
    baseDir: cwd,
    // By default Git flushes neither loose objects nor refs, and we delete files as soon as a commit holds them.
    config: [childMark(process.pid), 'core.fsync=all', ...(options.config ?? [])],
    allowEnvironment: Object.keys(env),
    allowConfig: ['*'],
    // The environment is the user's own, and users' text never reaches Git as an option.
    unsafe: { allowUnsafeConfigPaths: true, allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
    completion: { onClose: true, onExit: true },
    abort: stop.signal,
    // Given nothing or an empty string, simple-git would leave stdin open.
    input: () => options.input || Buffer.alloc(0),
    // simple-git takes a silent non-zero exit for success and decodes output as text, so we keep the raw result.
    errors(_error, { exitCode, stdOut, stdErr }) {
      const timedOut = stop.signal.aborted;
      const code = exitCode ?? -1;
      result = () => ({ code, stdout: Buffer.concat(stdOut), stderr: String(Buffer.concat(stdErr)), timedOut });
      return undefined;
    },
  })
    .env(env)
    .outputHandler((_command, out, err) => {
      pipes = { out: out as Socket, err: err as Socket };
      if (silence) for (const pipe of [out, err]) pipe.on('data', silence.renew);
      // Without this, a command that prints nothing waits 50 ms for late output.
      process.nextTick(() => out.emit('data', Buffer.alloc(0)));
    })
    .raw([...args]);
  try {
    await running;
  } finally {
    silence?.cancel();
  }
  if (!result) throw new Error('Git gave no result.');
  if (pipes) await Promise.all([drain(pipes.out, options.hooks), drain(pipes.err, true)]);
  return result();
}

const HELD_LOCK = /Unable to create '(.*\.lock)': File exists/i;
const LOCK_WAITS = [20, 50, 100, 200, 400, 600, 800, 1000];

/** Runs Git and returns whatever came of it. A lock file that someone holds for a moment is waited for. */
export async function tryGit(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  let result = await spawnGit(cwd, args, options);
  for (const wait of LOCK_WAITS) {
    if (result.code === 0 || !HELD_LOCK.test(result.stderr)) break;
    await sleep(wait);
    result = await spawnGit(cwd, args, options);
  }
  return result;
}

/** For a short read on behalf of code that cannot wait. */
export function gitSync(cwd: string, args: readonly string[]): Buffer {
  gitEnvironment ??= neverPrompting();
  const { status, stdout, stderr, error } = spawnSync('git', args, {
    cwd,
    env: gitEnvironment,
    maxBuffer: Infinity,
    timeout: 30_000,
  });
  if (status === 0) return stdout;
  throw gitFailure(args, { code: status ?? -1, stdout, stderr: String(error?.message ?? stderr), timedOut: false });
}

export function outputOf(result: GitResult): string {
  return `${result.stdout}${result.stderr}`.trim();
}

/** Git often leaves the reason out when the disk is full. */
const COULD_NOT_WRITE = /No space left|Disk quota|Out of diskspace|(couldn't|unable to) write (?!.*Permission denied)/i;

/** The many ways in which Git says that an object, or the folder for a new one, is not there. */
const MISSING_OBJECT = [
  /(bad|invalid|nonexistent|missing) (\w+ )?object|(not a|unpack) tree object|not a valid (object|commit|'\w+' object)/i,
  /(unable to read|could not (read|parse)|invalid (reference|revision range|symmetric)).*[0-9a-f]{40}/i,
  /[0-9a-f]{40} - not something we can merge/,
  /unable to (write file .*objects.*|create temporary file): No such file/,
];

/** The refusal for a failed command, with the fix where the cause is a known one. */
export function gitFailure(args: readonly string[], result: GitResult): Refusal {
  const output = result.stderr.trim() || String(result.stdout).trim();
  const lock = HELD_LOCK.exec(output)?.[1];
  if (lock) {
    const hint = `Try again. If no Git program or editor is using the repository, delete ${lock} first.`;
    return new Refusal('REPO_BUSY', `Another Git process holds ${lock}.`, hint);
  }
  const failed = (message: string, hint: string): Refusal => new Refusal('GIT_FAILED', message, hint);
  if (/spawn git ENOENT/.test(output)) return failed('Git was not found.', 'Install Git 2.39 or later, on PATH.');
  if (/tell me who you are|empty ident|auto-detect(ion is disabled| email)/.test(output)) {
    return failed(
      'Git does not know who you are: user.name or user.email is not set.',
      'Run: git config user.name "Your Name" && git config user.email you@example.com',
    );
  }
  const readOnly = readOnlyRefusal(output.replace(/^remote: .*/gm, ''));
  if (readOnly) return readOnly;
  const command = `git ${args.find((arg) => !arg.startsWith('-'))}`;
  if (result.timedOut || /failed to sign|failed to write commit object/.test(output)) {
    return failed(
      `${command} ${result.timedOut ? 'waited too long, perhaps for a passphrase' : 'could not sign the commit'}. ${output}`,
      'phaseline never prompts: unlock the signing key in your key agent, or turn commit.gpgSign off, then try again.',
    );
  }
  if (MISSING_OBJECT.some((pattern) => pattern.test(output))) {
    const hint =
      'Try again: git gc --prune=now may have deleted an object that was just made. If it stays, run git fsck.';
    return new Refusal('GIT_FAILED', `${command} failed: ${output}`, hint, { missing_object: true });
  }
  if (COULD_NOT_WRITE.test(output)) {
    return new Refusal('WRITE_FAILED', `${command} could not write: ${output}`, 'Free some disk space and try again.');
  }
  if (/must be run in a work tree/.test(output)) {
    return failed(
      `${command} failed: ${output}. A hook that runs git init can set core.bare, which has this effect.`,
      'If git config core.bare says true, run: git config core.bare false',
    );
  }
  const filter = /smudge filter (\S+) failed/.exec(output)?.[1];
  if (filter && args[0] === 'worktree') {
    return failed(
      `Git's filter "${filter}" failed in the new worktree: ${output}`,
      'Make that filter work after git worktree add, or run the phase in the root: parallel: false, and "workspace: root" in SPEC.md.',
    );
  }
  return failed(`${command} failed: ${output || `exit ${result.code}`}`, 'Fix what Git reports, then try again.');
}
