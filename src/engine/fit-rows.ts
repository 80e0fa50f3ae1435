import { sizeOf } from './reply-size.js';

/** The first rows that fit in so many bytes of a reply, and never fewer than `least`. Those after them are not described. */
export function rowsThatFit<Item, Row>(
  items: readonly Item[],
  describe: (item: Item) => Row,
  bytes: number,
  least = 3,
): Row[] {
  const rows: Row[] = [];
  let room = bytes;
  for (const item of items) {
    const row = describe(item);
    room -= sizeOf(row) + 1;
    if (room < 0 && rows.length >= least) break;
    rows.push(row);
  }
  return rows;
}
