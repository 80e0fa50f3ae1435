/** A pathspec for exactly this file or folder, whatever characters its name has. */
export function literal(path: string): string {
  return `:(literal)${path}`;
}

/** Pathspecs for everything but these files and folders. */
export function except(paths: readonly string[]): string[] {
  return ['.', ...paths.map((path) => `:(exclude,literal)${path}`)];
}
