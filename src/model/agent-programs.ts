// What phaseline knows of each agent program outside a run. Its adapter, in the runner's `agents/`, has the rest.

interface AgentProgram {
  /** The variables that it sets in the shells that it starts. */
  variables: readonly string[];
  /** Its login is `file`, in the folder that `variable` names or else in `folder` under the home. */
  login: { variable: string; folder: string; file: string };
}

export const AGENT_PROGRAMS = {
  claude: {
    variables: ['CLAUDECODE', 'CLAUDE_CODE_CHILD_SESSION'],
    login: { variable: 'CLAUDE_CONFIG_DIR', folder: '.claude', file: '.credentials.json' },
  },
  codex: {
    variables: ['CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED', 'CODEX_THREAD_ID'],
    login: { variable: 'CODEX_HOME', folder: '.codex', file: 'auth.json' },
  },
  gemini: {
    variables: ['GEMINI_CLI'],
    login: { variable: 'GEMINI_CLI_HOME', folder: '', file: '.gemini/oauth_creds.json' },
  },
  opencode: {
    variables: ['OPENCODE'],
    login: { variable: 'XDG_DATA_HOME', folder: '.local/share', file: 'opencode/auth.json' },
  },
} satisfies Record<string, AgentProgram>;

export type AgentName = keyof typeof AGENT_PROGRAMS;

/** For help texts: "claude, codex, gemini or opencode". */
export const AGENT_NAMES = Object.keys(AGENT_PROGRAMS)
  .join(', ')
  .replace(/, (?=[^,]*$)/, ' or ');
