import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** What a program printed. It keeps to the end, unless the person has scrolled up. */
export function Output({ children }: { children: ComponentChildren }): JSX.Element {
  const screen = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) screen.current?.scrollTo(0, screen.current.scrollHeight);
  }, [children]);
  return (
    <pre
      class="output"
      ref={screen}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      {children}
    </pre>
  );
}
