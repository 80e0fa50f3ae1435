/** Only ASCII, because Chinese, Japanese and Korean text joins a path to the next word without a space. */
const WORD = /(?:\{[\w.,/-]{1,100}\}|[\w@~.:/\\*[\]()+$-])+/g;
const CITED = /\b(per|see|following) [`'"(]?$/i;
const ROOT_FILE =
  /^(package\.json|tsconfig\.json|pyproject\.toml|requirements\.txt|Cargo\.toml|go\.mod|pom\.xml|README\.md|CHANGELOG\.md|Dockerfile|Makefile|\.gitignore|\.env\.example)$/;

function isPath(word: string): boolean {
  if (ROOT_FILE.test(word)) return true;
  const file = /\/[^/]*\.([a-z]\w*|\*|\{.*\})$|\/(Dockerfile|Makefile)$/i.test(word);
  const folder = /^[^/\d].*\/\**$/.test(word);
  // A URL, a link, code, an abbreviated path, a package, or alternatives such as `Next.js/Nuxt.js`.
  const other = /:\/\/|::|\]\(|\w\(|\.{3}\/|^[@$]|^[\w-]+\.(js|ts|com|org|io|json|md)\//i.test(word);
  return (file || folder) && !other && /\w/.test(word);
}

/** The files and folders that a sentence names. A bare file name could be anywhere, and `/api/users` is no file. */
export function pathsIn(text: string): string[] {
  return [...text.matchAll(WORD)].flatMap(({ 0: word, index }) => {
    if (word.length > 300 || CITED.test(text.slice(Math.max(0, index - 12), index))) return [];
    const path = word
      .replace(/^(\(|\*\*(?!\/))+/, '')
      .replace(/(?<=\.\w+)[(:].*|(?<=\w)\*\*[.:)]*$|[.:)]+$/, '')
      .replaceAll('\\', '/');
    return isPath(path) ? [path] : [];
  });
}
