/** The values of the `forge` key, each with the environment variables that the forge's adapter needs. */

type ForgeFacts = {
  /** For the key's description. */
  summary: string;
  /** Variables that an MCP client takes for secrets, and so keeps from the server unless they are named. */
  secrets: readonly string[];
  /** Its other variables. */
  settings: readonly string[];
};

export const FORGES = {
  github: {
    summary: 'GitHub through gh',
    secrets: ['GH_TOKEN', 'GITHUB_TOKEN', 'GH_ENTERPRISE_TOKEN'],
    settings: ['GH_CONFIG_DIR'],
  },
  gitea: {
    summary: 'Gitea or Forgejo with GITEA_TOKEN',
    secrets: ['GITEA_TOKEN', 'NODE_EXTRA_CA_CERTS'],
    settings: [],
  },
} satisfies Record<string, ForgeFacts>;

export type ForgeName = keyof typeof FORGES;
export const FORGE_NAMES = Object.keys(FORGES) as [ForgeName, ...ForgeName[]];
