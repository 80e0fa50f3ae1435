/** A map that starts afresh when it is full, for answers that can be worked out again. */
export class Cache<Value> extends Map<string, Value> {
  constructor(private readonly limit: number) {
    super();
  }

  override set(key: string, value: Value): this {
    if (this.size >= this.limit && !this.has(key)) this.clear();
    return super.set(key, value);
  }

  async getOr(key: string, find: () => Promise<Value>): Promise<Value> {
    const value = this.get(key) ?? (await find());
    this.set(key, value);
    return value;
  }
}
