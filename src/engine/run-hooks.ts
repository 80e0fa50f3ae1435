import { type LateHook, runLateHook } from '../git/late-hooks.js';
import { newId } from '../plan/names.js';
import type { Call } from './call.js';
import { runOrJoin } from './patience.js';
import type { Project } from './project.js';

/** Runs the hooks that a call's transactions put off, in order. What they follow is done, so a failure is a warning. */
export async function runHooks(project: Project, call: Call, hooks: LateHook[] = call.lateHooks): Promise<void> {
  for (const hook of hooks.splice(0)) {
    call.progress(`Running the ${hook.event} hook`);
    const failure = await runLateHook(project.checkout, hook);
    if (failure) call.warn(`The ${hook.event} hook failed, which undoes nothing: ${failure}`);
  }
}

/** The same before a reply, which waits for them only as long as the client does. */
export async function runHooksPatiently(project: Project, call: Call): Promise<void> {
  const hooks = call.lateHooks.splice(0);
  if (hooks.length === 0) return;
  await runOrJoin(project, call, {
    key: `hooks ${newId()}`,
    run: (own) => runHooks(project, own, hooks),
    meanwhile: (doing) => call.warn(`${doing}, which goes on after this reply.`),
  });
}
