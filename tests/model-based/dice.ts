/** Choices that follow from the seed alone. */
export class Dice {
  constructor(seed) {
    this.seed = seed;
  }

  /** A number from 0 to below `limit`. */
  roll(limit) {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.seed / 2 ** 32) * limit);
  }

  pick(list) {
    return list[this.roll(list.length)];
  }

  shuffled(list) {
    const rest = [...list];
    return list.map(() => rest.splice(this.roll(rest.length), 1)[0]);
  }
}
