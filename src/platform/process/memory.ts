/** About two versions of the largest plan. */
const SLACK = 24 * 2 ** 20;
/** Milliseconds between looks. A look costs a fifth of a read, and the write of a large plan takes longer than this. */
const PAUSE = 20;

let collect: (() => void) | undefined;
let inUse = 0;
let nextLook = 0;

async function collector(): Promise<() => void> {
  const [v8, vm] = await Promise.all([import('node:v8'), import('node:vm')]);
  v8.setFlagsFromString('--expose-gc');
  const gc: () => void = vm.runInNewContext('gc');
  v8.setFlagsFromString('--no-expose-gc');
  return gc;
}

/**
 * Each write leaves a version of the plan behind, and V8 lets a hundred megabytes of buffers pile up before it frees
 * any. This is for a process of our own, between calls; with plans of ordinary size it does nothing.
 */
export async function freeOldBuffers(): Promise<void> {
  if (performance.now() < nextLook) return;
  nextLook = performance.now() + PAUSE;
  const held = process.memoryUsage().arrayBuffers;
  inUse = Math.min(inUse, held);
  if (held < inUse + SLACK) return;
  collect ??= await collector();
  collect();
  inUse = process.memoryUsage().arrayBuffers;
}
