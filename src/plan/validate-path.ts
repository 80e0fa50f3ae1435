/** Whether a path or glob can name something outside the project root, on any platform. */
export function leavesProject(path: string): boolean {
  const pattern = path.trim().replace(/^!+/, '');
  // Each choice in `{a,b}` or `@(a|b)` can begin a path, or be a whole segment.
  const isAbsolute = /^(?:[{(](?:[^{}()]*[,|])?)?(?:[/\\]|~(?:[/\\]|$)|[a-z]:(?:[/\\]|$))/i.test(pattern);
  return isAbsolute || /(?:^|[/\\{(,|])\.\.(?:$|[/\\}),|])/.test(pattern);
}
