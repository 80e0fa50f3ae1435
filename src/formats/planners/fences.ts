const FENCE = /^(`{3,}|~{3,}) *([^`]*?) *$/;

/** A fence with no language opens a block when it is introduced, and code follows at once. */
function looksOpening(lines: string[], index: number): boolean {
  const isIntroduced = /^$|:\**$/.test(lines[index - 1]?.trim() ?? '');
  if (!isIntroduced || !lines[index + 1]?.trim()) return false;
  for (let at = index + 1; at < lines.length; at++) {
    const [, fence, language] = FENCE.exec(lines[at] as string) ?? [];
    if (fence) return !language;
  }
  return false;
}

/**
 * A sample of Markdown often holds fences as short as its own. To Markdown, the first of them ends the sample, whose
 * headings then count, and its real end hides the tasks that follow. So those that would end it are escaped.
 */
export function withoutInnerFences(lines: string[]): string[] {
  let [outer, isSample, inner] = ['', false, 0];
  return lines.map((line, index) => {
    const [, fence, language = ''] = FENCE.exec(line) ?? [];
    if (!fence?.startsWith(outer)) return line;
    if (!outer) [outer, isSample] = [fence, /^(markdown|md)$/i.test(language)];
    else if (language) inner += Number(isSample);
    else if (inner === 0 && !(isSample && fence.length === 3 && looksOpening(lines, index))) outer = '';
    else {
      inner += inner === 0 ? 1 : -1;
      return `\\${line}`;
    }
    return line;
  });
}
