/** Inherited from a hook or a script, these would point Git at another repository or change what a path means. */
const REDIRECTING =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|NAMESPACE|OBJECT_DIRECTORY|EXTERNAL_DIFF|\w+_PATHSPECS)$/i;

/** The environment for programs that we start in a checkout. */
export function cleanEnvironment(): Record<string, string> {
  const kept = Object.entries(process.env).filter(([name]) => !REDIRECTING.test(name));
  return Object.fromEntries(kept) as Record<string, string>;
}

/** What `gh`, `glab`, `tea`, `hub` and the forges' CI runners read their credentials from. */
const FORGE_TOKEN =
  /(?:^|_)(?:GH|GHE|GITHUB|GITEA|FORGEJO|CODEBERG|GITLAB|GL|GLAB|BITBUCKET|AZURE_DEVOPS)_(?:\w+_)?(?:TOKEN|PAT|PASSWORD|PRIVATE_KEY)$|^(?:CI_JOB_TOKEN|SYSTEM_ACCESSTOKEN|ACTIONS_\w+_TOKEN)$/i;

/** The forge tokens in our environment that `passEnv` does not name. With one of them, code could push and merge. */
export function withheldTokens(passEnv: readonly string[] = []): string[] {
  return Object.keys(process.env).filter((name) => FORGE_TOKEN.test(name) && !passEnv.includes(name));
}
