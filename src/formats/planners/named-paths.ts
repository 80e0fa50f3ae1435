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

const FILE_LIST = /^\*\*Files:?\*\*:?(.*\n*(?:[ \t]*[-*+] .*\n?)*)/gm;
const ONLY_READ = /^\W*(read|reference|inspect|check|keep|none)\b/i;
/** Up to a remark in brackets or after a dash. */
const BEFORE_REMARK = /^[\s*+-]*(?:`[^`]*`|(?! \(| [–—-]+ ).)*/;

/** The paths under `**Files:**`, as in "- Modify: `src/a.py:12-30` (the loop)", without those that are only read. */
export function listedFiles(text: string): string[] {
  const lines = [...text.matchAll(FILE_LIST)].flatMap(([, list = '']) => list.split('\n'));
  return lines.flatMap((line) => {
    if (ONLY_READ.test(line) && !/^[^:`]*\b(modify|update|edit)/i.test(line)) return [];
    const named =
      line
        .slice(0, 5000)
        .replace(/^[^:`]*: /, '')
        .match(BEFORE_REMARK)?.[0] ?? '';
    const quoted = [...named.matchAll(/`([^`]+)`/g)].map(([, path = '']) => path.replace(/(:|#L)[\d~].*|::.*/, ''));
    // "All `.svelte` files" names a kind of file.
    if (/`\.\w+` files\b/.test(named)) return quoted.map((path) => path.replace(/^\.\w+$/, '**/*$&'));
    return quoted.length > 0 ? quoted.filter((path) => /^\S+$|^\S+\/.*\.\w+$/.test(path)) : pathsIn(named);
  });
}
