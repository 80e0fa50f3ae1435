/**
 * The values of the `forge` key, each with the variables that the forge's adapter needs. An MCP client keeps the
 * `secrets` from the server unless they are named. `summary` is for the key's description.
 */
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
};

export type ForgeName = keyof typeof FORGES;
export const FORGE_NAMES = Object.keys(FORGES) as [ForgeName, ...ForgeName[]];
