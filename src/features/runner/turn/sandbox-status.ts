import type { SandboxLevel } from '../../../model/audit/record.js';
import type { Rules } from '../../../model/rules.js';
import { remedyFor, sandboxFault } from '../../../platform/sandbox/probe.js';
import { requireStrictSandbox } from '../../../work/workspace/sandbox.js';
import type { Agent } from '../agents/agent.js';

/** What the sandbox does for an agent on this machine. `fix` is given where the machine is why it does nothing. */
export type SandboxStatus = { level: SandboxLevel; text: string; fix?: string };

const told = (level: SandboxLevel, what: string): SandboxStatus => ({ level, text: `Sandbox: ${level}. ${what}` });

/** Tries the sandbox that the rules ask for. Under `strict`, one that does not work is a refusal. */
export async function sandboxStatusFor(
  rules: Rules,
  agent: Pick<Agent, 'name' | 'isPlain' | 'hasOwnSandbox'> = { name: 'An --agent program' },
): Promise<SandboxStatus> {
  const isInRoot = rules.workspace === 'root';
  if (rules.sandbox === 'off') return told('none', 'SPEC.md has sandbox: off.');
  if (rules.sandbox === 'strict') {
    await requireStrictSandbox(rules);
    const workspace = `their workspace${isInRoot ? ' (the root, for a sequential phase)' : ''}`;
    const hosts = ["the agent's own service", ...rules.sandbox_domains].join(', ');
    const limits = `write only in ${workspace}, temporary folders and caches, and reach only ${hosts}`;
    return told('strict', `Agents and checks ${limits}.`);
  }
  if (agent.isPlain) return told('none', 'A plain command is confined only under sandbox: strict.');
  if (agent.hasOwnSandbox && process.platform === 'darwin')
    return told('none', `${agent.name} has its own, and macOS allows no second one around it.`);
  const fault = await sandboxFault();
  if (fault) return { ...told('none', `It does not work here: ${fault}.`), fix: remedyFor(fault, false) };
  if (!isInRoot) return told('auto', `${agent.name} cannot write to the root, other worktrees or the Git directory.`);
  const limits = 'cannot write to other worktrees or the Git directory. A sequential phase can write in the root';
  return told('auto', `${agent.name} ${limits}.`);
}
