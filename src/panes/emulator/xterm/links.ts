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
  /** The least recently opened comes first. */
  private readonly byId = new Map<number, Link>();
  private readonly ids = new Map<string, number>();
  private bytes = 0;
  private lastId = 0;

  constructor({ _oscLinkService: service }: Core) {
    service.registerLink = ({ uri }) => this.register(uri);
    service.addLineToLink = () => {};
  }

  get(id: number): Link | undefined {
    return this.byId.get(id);
  }

  /** Returns the link's id, or 0, which leaves its text plain. */
  private register(uri: string): number {
    const bytes = Buffer.byteLength(uri);
    if (bytes > MAX_LINK_BYTES) return 0;
    const id = this.ids.get(uri) ?? ++this.lastId;
    this.forget(id);
    // The address is copied, because a slice of a string keeps the whole sequence alive.
    const link = { uri: Buffer.from(uri).toString(), bytes };
    this.byId.set(id, link);
    this.ids.set(link.uri, id);
    this.bytes += bytes;
    for (const oldest of this.byId.keys()) {
      if (this.byId.size <= MAX_LINKS && this.bytes <= MAX_TOTAL_BYTES) break;
      this.forget(oldest);
    }
    return id;
  }

  private forget(id: number): void {
    const link = this.byId.get(id);
    if (!link) return;
    this.byId.delete(id);
    this.ids.delete(link.uri);
    this.bytes -= link.bytes;
  }
}
