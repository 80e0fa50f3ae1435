// The environment that the programs which we start inherit.
/** Inherited from a hook or a script, these would point Git at another repository or change what a path means. */
const REDIRECTING =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|NAMESPACE|OBJECT_DIRECTORY|EXTERNAL_DIFF|\w+_PATHSPECS)$/i;

/** The environment for programs that we start in a checkout. */
export function cleanEnvironment(): Record<string, string> {
  const kept = Object.entries(process.env).filter(([name]) => !REDIRECTING.test(name));
  return Object.fromEntries(kept) as Record<string, string>;
}
