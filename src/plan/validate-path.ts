/** A root, a home or a drive, at the start of the path or of a choice in leading braces. `\[` is an escape. */
const ABSOLUTE = /^(?:\{(?:[^{}]*,)?)?(?:\/|\\(?![[\](){}!*?])|(?:~|[a-z]:)(?:[/\\]|$))/i;
const PARENT = /(?:^|[/\\{,])\.\.(?:$|[/\\},])/;

/** Whether a path or glob can name something outside the project root, on any platform. */
export function leavesProject(path: string): boolean {
  const pattern = path.trim().replace(/^!+/, '');
  return ABSOLUTE.test(pattern) || PARENT.test(pattern);
}
