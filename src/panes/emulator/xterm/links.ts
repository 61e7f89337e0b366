import { LRUCache } from 'lru-cache';
import type { Core } from './core.ts';

const MAX_LINKS = 2000;
const MAX_LINK_BYTES = 4096;
const MAX_TOTAL_BYTES = 512 * 1024;

export interface Link {
  uri: string;
  bytes: number;
}

/**
 * The addresses of OSC 8 hyperlinks, by the ids that cells hold. This replaces xterm's own store, which has no limit and
 * keeps a marker with several listeners for every line that a link was ever printed on.
 */
export class Links {
  private readonly ids = new Map<string, number>();
  private readonly byId = new LRUCache<number, Link>({
    // Giving each link a minimum size limits their number. The `max` option would allocate room for all of them in
    // every pane.
    maxSize: MAX_TOTAL_BYTES,
    sizeCalculation: ({ bytes }) => Math.max(bytes, Math.floor(MAX_TOTAL_BYTES / MAX_LINKS)),
    dispose: ({ uri }) => this.ids.delete(uri),
  });
  private lastId = 0;

  constructor({ _oscLinkService: service }: Core) {
    service.registerLink = ({ uri }) => this.register(uri);
    service.addLineToLink = () => {};
  }

  get(id: number): Link | undefined {
    return this.byId.peek(id);
  }

  /** Returns the link's id, or 0, which leaves its text plain. */
  private register(uri: string): number {
    const bytes = Buffer.byteLength(uri);
    if (bytes > MAX_LINK_BYTES) return 0;
    const known = this.ids.get(uri);
    if (known && this.byId.get(known)) return known;
    // The address is copied, because a slice of a string keeps the whole sequence alive.
    const link = { uri: Buffer.from(uri).toString(), bytes };
    this.byId.set(++this.lastId, link);
    this.ids.set(link.uri, this.lastId);
    return this.lastId;
  }
}
