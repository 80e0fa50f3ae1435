import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runCommand } from '../process/run-command.js';
import { launcherFor, type Policy } from './policy.js';

/** Writes in a folder like a worktree, and tries to in the one that holds it. */
async function probe(strict: Policy['strict']): Promise<string | undefined> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') return 'there is one only for Linux and macOS';
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'phaseline-trial-')));
  try {
    const cwd = join(root, 'worktree');
    mkdirSync(cwd);
    const sandbox = launcherFor({ writable: [cwd], readOnly: [root], strict });
    const options = { cwd, env: {}, log: join(root, 'log'), seconds: 120, sandbox };
    const { ended, how, output } = await runCommand('touch ../outside 2>/dev/null; touch inside', options);
    const lastLine = output.split('\n').at(-1) ?? '';
    if (ended !== 'passed') return lastLine.replace(/^sandbox: |\.$/g, '') || how;
    if (!existsSync(join(cwd, 'inside'))) return `a write in ${tmpdir()} did not arrive`;
    return existsSync(join(root, 'outside')) ? 'it let a forbidden write through' : undefined;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

const probes = new Map<string, Promise<string | undefined>>();

/**
 * Why the sandbox does not work on this machine; undefined if it does. With `domains`, it is the strict one. Only a
 * success is remembered, so a server need not be started again once the cause is mended.
 */
export async function sandboxFault(domains?: readonly string[]): Promise<string | undefined> {
  const key = JSON.stringify(domains ?? null);
  const result = probes.get(key) ?? probe(domains && { domains, hidden: [] }).catch((error: Error) => error.message);
  probes.set(key, result);
  const fault = await result;
  if (fault) probes.delete(key);
  return fault;
}

/** The next step after such a fault. */
export function remedyFor(fault: string, isStrict: boolean): string {
  if (fault.endsWith('is no domain'))
    return 'In sandbox_domains, write each as example.com, *.example.com or localhost:5432.';
  if (fault.includes('sandbox-runtime'))
    return 'Install phaseline with its optional dependencies, on Node 20.11 or later.';
  if (process.platform === 'darwin') return 'Start phaseline outside any other sandbox.';
  if (process.platform !== 'linux') return 'Run phaseline under WSL 2.';
  return fault.includes('not installed')
    ? `Install ${isStrict ? 'bubblewrap, socat and ripgrep' : 'bubblewrap'}.`
    : 'Allow user namespaces, as docs/sandbox.md says.';
}
