// Which view and which phase are open, as the address says.

import { useEffect, useState } from 'preact/hooks';

export const VIEWS = ['board', 'graph', 'queue', 'sessions', 'audit', 'history', 'report'] as const;

type ViewName = (typeof VIEWS)[number];
export type PageRoute = { view: ViewName; phase?: string };

export function currentRoute(): PageRoute {
  const params = new URLSearchParams(location.hash.slice(1));
  return { view: VIEWS.find((view) => params.has(view)) ?? 'board', phase: params.get('phase') || undefined };
}

export function linkTo({ view, phase }: PageRoute): string {
  return phase === undefined ? `#${view}` : `#${view}&${new URLSearchParams({ phase })}`;
}

/** Opens a phase beside the current view; without one, closes it. */
export function linkToPhase(phase?: string): string {
  return linkTo({ view: currentRoute().view, phase });
}

export function useRoute(): PageRoute {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}
