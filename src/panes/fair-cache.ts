// A cache with one limit for many owners, in which no owner can push out much of what the others hold.
import { LRUCache } from 'lru-cache';

/** An owner that holds more than this part of the room gives up its own entries first. */
const FAIR_SHARE = 0.1;

export class FairCache<Value extends object> {
  /** The owner that added an entry longest ago comes first. */
  private readonly owners = new Map<string, LRUCache<string, Value>>();

  constructor(
    private readonly room: number,
    private readonly sizeOf: (key: string) => number,
  ) {}

  /** Returns the value that any owner has for the key. */
  peek(key: string): Value | undefined {
    return [...this.owners.values()].find((held) => held.has(key))?.peek(key);
  }

  set(owner: string, key: string, value: Value): void {
    const held = this.owners.get(owner) ?? new LRUCache<string, Value>({ maxSize: this.room });
    this.owners.delete(owner);
    this.owners.set(owner, held.set(key, value, { size: this.sizeOf(key) }));
    while (this.used > this.room) this.evict();
  }

  /** Every owner's entries, with a key that several have given once. */
  entries(): Map<string, Value> {
    return new Map([...this.owners.values()].flatMap((held) => [...held]));
  }

  /** Each owner's keys, in the order in which `set` would build this cache again. */
  keysByOwner(): [owner: string, keys: string[]][] {
    return Array.from(this.owners, ([owner, held]) => [owner, [...held.rkeys()]]);
  }

  private get used(): number {
    return [...this.owners.values()].reduce((sum, held) => sum + held.calculatedSize, 0);
  }

  private evict(): void {
    const excess = (held: LRUCache<string, Value>) => Math.max(0, held.calculatedSize - this.room * FAIR_SHARE);
    // Where none has more than its share, this leaves the first, whose entries are the stalest.
    const [owner, held] = [...this.owners].reduce((most, next) => (excess(next[1]) > excess(most[1]) ? next : most));
    held.pop();
    if (held.size === 0) this.owners.delete(owner);
  }
}
