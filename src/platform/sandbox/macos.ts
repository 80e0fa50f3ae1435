import { holds, layersOf, type Policy } from './policy.js';

/** The machine as it is, but for the read-only paths. In a Seatbelt profile, the last rule that matches counts. */
export function openSeatbelt(policy: Policy): string[] {
  const rules = layersOf(policy).map(
    ([path, isWritable]) => `(${isWritable ? 'allow' : 'deny'} file-write* (subpath ${JSON.stringify(path)}))`,
  );
  return ['/usr/bin/sandbox-exec', '-p', ['(version 1)', '(allow default)', ...rules].join('\n')];
}

/**
 * The policy as sandbox-runtime's lists, in which a denial always wins. A read-only folder that holds a writable one
 * cannot be denied, so nothing above it is allowed.
 */
export function fileLists(policy: Policy): Record<'allowWrite' | 'denyWrite' | 'denyRead', string[]> {
  const { writable, readOnly, strict } = policy;
  const undeniable = readOnly.filter((path) => writable.some((inner) => holds(path, inner)));
  return {
    allowWrite: writable.filter((path) => !undeniable.some((inner) => path === inner || holds(path, inner))),
    denyWrite: readOnly.filter((path) => !undeniable.includes(path)),
    denyRead: [...(strict?.hidden ?? [])],
  };
}
