// The launcher, dist/confine.js: starts one command in the sandbox, passes signals on to it, and ends as it does.
// It is a process of its own since sandbox-runtime is optional, and has one list of domains for a whole process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { shellWord } from '../../model/names.js';
import { ifPossible } from '../if-possible.js';
import { closedBubblewrap, loopbackRelays, openBubblewrap } from './linux.js';
import { fileLists, openSeatbelt } from './macos.js';
import type { Launch } from './policy.js';

const IS_LINUX = process.platform === 'linux';
const SIGNALS = ['INT', 'TERM'] as const;

let closeProxy: (() => Promise<void>) | undefined;

/**
 * A signal would end bubblewrap, and the command with it, before its last words. So the sandbox is a process group of
 * its own, and is told of signals on descriptor 3. When that closes, we have died.
 */
const LISTENER = `(trap '' ${SIGNALS.join(' ')}; while read -r name <&3; do kill -s "$name" 0; done; kill -9 0) >/dev/null 2>&1 &`;

/** The command as it is started inside. On Linux it gets a process group apart from the programs that hold the sandbox. */
function inner(env: Launch['env'], command: readonly string[]): string[] {
  const exports = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : `export ${name}=${shellWord(value)}`,
  );
  const script = [LISTENER, ...exports, 'exec "$@" 3<&-'].join('\n');
  return [...(IS_LINUX ? ['setsid'] : []), '/bin/sh', '-c', script, 'sh', ...command];
}

async function closed(launch: Launch, domains: readonly string[], command: readonly string[]): Promise<string[]> {
  const { SandboxManager, SandboxRuntimeConfigSchema } = await import('@anthropic-ai/sandbox-runtime').catch(() => {
    throw new Error('the optional package @anthropic-ai/sandbox-runtime is not installed');
  });
  const own = realpathSync(mkdtempSync(join(tmpdir(), 'phaseline-sandbox-')));
  process.once('exit', () => rmSync(own, { recursive: true, force: true }));
  const temporary = [tmpdir(), '/tmp', '/var/tmp'].flatMap((path) => ifPossible(() => realpathSync(path)) ?? []);
  const policy = { ...launch, writable: [...temporary, own, ...launch.writable] };
  const parsed = SandboxRuntimeConfigSchema.safeParse({
    network: { allowedDomains: domains, deniedDomains: [], allowLocalBinding: true },
    filesystem: IS_LINUX ? { allowWrite: ['/'], denyWrite: [], denyRead: [] } : fileLists(policy),
  });
  if (!parsed.success) {
    const [{ path = [], message = '' } = {}] = parsed.error.issues;
    throw new Error(path[1] === 'allowedDomains' ? `"${domains[Number(path[2])]}" is no domain` : message);
  }
  closeProxy = SandboxManager.reset;
  // It puts placeholders for files such as .bashrc in the current folder, which must not be the workspace.
  process.chdir(own);
  await SandboxManager.initialize(parsed.data);
  // It would send private addresses past the proxy, where nothing can be reached.
  const direct = 'localhost,127.0.0.1,::1';
  const env = { ...launch.env, TMPDIR: mkdtempSync(join(own, 'tmp-')), NO_PROXY: direct, no_proxy: direct };
  const relays = IS_LINUX ? loopbackRelays(domains, SandboxManager.getProxyAuthToken()) : [];
  const script = [...relays, `exec ${inner(env, command).map(shellWord).join(' ')}`].join('\n');
  const line = await SandboxManager.wrapWithSandbox(script, 'bash', undefined, undefined, { commandId: 'phaseline' });
  const emptyFile = join(own, 'empty');
  writeFileSync(emptyFile, '');
  return [...(IS_LINUX ? closedBubblewrap(policy, emptyFile) : []), '/bin/sh', '-c', line];
}

async function main([json = '', ...command]: readonly string[]): Promise<number> {
  const launch = JSON.parse(json) as Launch;
  const cwd = process.cwd();
  const [program = '', ...args] = launch.strict
    ? await closed(launch, launch.strict.domains, command)
    : [...(IS_LINUX ? openBubblewrap : openSeatbelt)(launch), ...inner(launch.env, command)];
  const child = spawn(program, args, { cwd, detached: true, stdio: [0, 1, 2, 'pipe'] });
  const listener = (child.stdio[3] as Writable | undefined)?.on('error', () => {});
  for (const name of SIGNALS)
    process.removeAllListeners(`SIG${name}`).on(`SIG${name}`, () => listener?.write(`${name}\n`));
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  await closeProxy?.();
  return code ?? 128 + constants.signals[signal];
}

try {
  process.exit(await main(process.argv.slice(2)));
} catch (error) {
  const { code, path, syscall, message } = error as NodeJS.ErrnoException;
  console.error(`sandbox: ${code === 'ENOENT' && syscall?.startsWith('spawn') ? `${path} is not installed` : message}`);
  process.exit(126);
}
