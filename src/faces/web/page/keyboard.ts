import { currentRoute, linkTo, linkToPhase, VIEWS } from './state.js';

type Direction = readonly [x: number, y: number];

const DIRECTIONS: Record<string, Direction> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  k: [0, -1],
  j: [0, 1],
};

/** What the keys move between: phases, and the report's requirements, which may hide theirs. */
const STOPS = 'main [data-phase], main summary';

const stops = (): HTMLElement[] =>
  [...document.querySelectorAll<HTMLElement>(STOPS)].filter((stop) => !stop.closest('details:not([open]) > div'));

/** A list may name a phase many times, so its id does not tell where the keyboard was. */
let lastStop: HTMLElement | undefined;

export function onFocus({ target }: FocusEvent): void {
  if (target instanceof HTMLElement && target.matches(STOPS)) lastStop = target;
}

/** The nearest phase on screen in a direction, preferring those in line. In a list, that is the next one. */
function neighbour(from: HTMLElement, [x, y]: Direction): HTMLElement | undefined {
  const all = stops();
  if (y !== 0 && from.closest('.column')) return all[all.indexOf(from) + y];
  const here = from.getBoundingClientRect();
  const ahead = all.flatMap((link) => {
    const there = link.getBoundingClientRect();
    const [right, down] = [there.left - here.left, there.top - here.top];
    const [along, across] = [right * x + down * y, Math.abs(right * y + down * x)];
    return along > 1 ? [{ link, distance: along + across * (y ? 20 : 2) }] : [];
  });
  return ahead.sort((a, b) => a.distance - b.distance)[0]?.link;
}

export function focusPhase(id?: string): void {
  const links = stops();
  const own = id === undefined ? [] : links.filter((link) => link.dataset.phase === id);
  const central = links.find((link) => link.matches('.centre')) ?? links[0];
  (own.find((link) => link === lastStop) ?? own[0] ?? central)?.focus();
}

export function onKey(event: KeyboardEvent): void {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof HTMLElement)) return;
  const view = VIEWS[Number(key) - 1];
  const direction = DIRECTIONS[key];
  if (target.matches('input, textarea, select')) {
    // Escape first leaves the field, so that it never throws away a note.
    if (key === 'Escape') target.blur();
    else if (target.id === 'search' && (key === 'Enter' || key === 'ArrowDown')) focusPhase();
    else return;
  } else if (view) location.hash = linkTo({ view });
  else if (key === '/') document.getElementById('search')?.focus();
  else if (key === 'Escape') location.hash = linkToPhase();
  else if (direction && target.matches(STOPS)) neighbour(target, direction)?.focus();
  else if (key === 'j' || key === 'k') focusPhase(currentRoute().phase);
  else return;
  event.preventDefault();
}
