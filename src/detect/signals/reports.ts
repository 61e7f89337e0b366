import { visibleText } from '../../terminal/visible-text.ts';

export interface Report {
  state: 'working' | 'blocked' | 'idle';
  message: string | null;
  at: number;
}

const STATES = new Map<string | undefined, Report['state']>([
  ['working', 'working'],
  ['blocked', 'blocked'],
  ['idle', 'idle'],
  ['done', 'idle'],
  ['error', 'idle'],
]);
const MAX_RECORDS = 64;
const MAX_MESSAGE_LENGTH = 200;
const MAIN = '';

/** A program's own status reports (OSC 7501): one for the program, and one for each sub-task that has an id. */
export class Reports {
  private readonly records = new Map<string, Report>();

  receive(payload: string, now: number): void {
    const fields = new Map([...payload.matchAll(/(\w+)=([^:]*)/g)].map(([, name, value]) => [name, value]));
    const id = fields.get('id') ?? MAIN;
    const state = STATES.get(fields.get('state'));
    if (fields.get('state') === 'clear') {
      for (const key of this.records.keys()) {
        if (id === MAIN || key === id || key.startsWith(`${id}/`)) this.records.delete(key);
      }
    } else if (state && (id === MAIN || this.records.has(id) || this.records.size < MAX_RECORDS)) {
      const text = Buffer.from(fields.get('msg') ?? '', 'base64').toString();
      const message = visibleText(text.replace(/\s+/g, ' ').trim().slice(0, MAX_MESSAGE_LENGTH)) || null;
      this.records.set(id, { state, message, at: now });
    }
  }

  /** A blocked sub-task needs the user as much as a blocked program does. Its other states say nothing. */
  get current(): Report | undefined {
    return [...this.records.values()].find(({ state }) => state === 'blocked') ?? this.records.get(MAIN);
  }

  forget(report?: Report): void {
    for (const [id, record] of this.records) if (!report || record === report) this.records.delete(id);
  }
}
