// What phaseline knows of each agent program outside a run. Its adapter, in the runner's `agents/`, has the rest.

/**
 * A program sets `variables` in the shells that it starts. Its login is `file`, in the folder that `variable` names or
 * else in `folder` under the home.
 */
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
};

export type AgentName = keyof typeof AGENT_PROGRAMS;

/** For help texts: "claude, codex, gemini or opencode". */
export const AGENT_NAMES = Object.keys(AGENT_PROGRAMS)
  .join(', ')
  .replace(/, (?=[^,]*$)/, ' or ');
