// For the tests that drive other makers' programs.
import { spawnSync } from 'node:child_process';

export function fail(message) {
  console.error(message);
  process.exit(1);
}

export function run(program, args, env = {}) {
  const { status, error } = spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, ...env } });
  if (status !== 0) fail(`${program} failed: ${error?.message ?? `exit ${status}`}`);
}

/** Runs one mode of vitest in a network namespace that has only loopback. */
export function runOffline(mode, env) {
  const namespaces = process.getuid() === 0 ? ['--net'] : ['--map-root-user', '--net'];
  const loopback = ['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];
  run('unshare', [...namespaces, ...loopback, 'npx', 'vitest', 'run', '--mode', mode, ...process.argv.slice(2)], env);
}
