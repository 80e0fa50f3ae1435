import { statSync } from 'node:fs';
import { layersOf, type Policy } from './policy.js';

function mounts(policy: Policy): string[] {
  return layersOf(policy).flatMap(([path, isWritable]) => [isWritable ? '--bind-try' : '--ro-bind-try', path, path]);
}

/** Root could otherwise mount it all writable again. */
const COMMON = ['bwrap', '--die-with-parent', ...(process.getuid?.() === 0 ? ['--cap-drop', 'CAP_SYS_ADMIN'] : [])];

/** The machine as it is, but for the read-only paths. Every process in it ends with the command. */
export function openBubblewrap(policy: Policy): string[] {
  return [...COMMON, '--dev-bind', '/', '/', ...mounts(policy), '--unshare-pid', '--proc', '/proc', '--'];
}

/**
 * The files under `strict`. sandbox-runtime runs inside this, for the network and the processes. Its own rules for files
 * cannot leave a worktree writable within a root that is not.
 */
export function closedBubblewrap(policy: Policy, emptyFile: string): string[] {
  const covers = (policy.strict?.hidden ?? []).flatMap((path) =>
    statSync(path).isDirectory() ? ['--tmpfs', path, '--remount-ro', path] : ['--ro-bind', emptyFile, path],
  );
  const machine = ['--ro-bind', '/', '/', '--dev-bind', '/dev', '/dev', '--bind', '/proc', '/proc'];
  return [...COMMON, ...machine, ...mounts(policy), ...covers, '--'];
}

const LOOPBACK = /^(?:localhost|127\.0\.0\.1):(\d+)$/;
/** Where sandbox-runtime's proxy listens inside the sandbox. */
const PROXY_PORT = 3128;

/** The sandbox has a loopback of its own. These lines of shell join the allowed ports of the machine's to it. */
export function loopbackRelays(domains: readonly string[], token: string | undefined): string[] {
  const byPort = new Map(
    domains.filter((each) => LOOPBACK.test(each)).map((each) => [Number(each.split(':')[1]), each]),
  );
  const relays = [...byPort].map(
    ([port, target]) =>
      `socat -t 600 TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr PROXY:127.0.0.1:${target},proxyport=${PROXY_PORT},proxyauth=srt:${token} >/dev/null 2>&1 3<&- &`,
  );
  const waits = [PROXY_PORT, ...byPort.keys()].map((port) => {
    const listens = `grep -Eqis ':${port.toString(16).padStart(4, '0')} [0:]+ 0A' /proc/net/tcp /proc/net/tcp6`;
    return `tries=0; until ${listens} || [ $((tries += 1)) -gt 500 ]; do sleep 0.01; done`;
  });
  return [...relays, ...waits];
}
