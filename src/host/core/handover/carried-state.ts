import type { ZodType } from 'zod';
import type { Carrier } from './carrier.ts';

/** What features carry over to the next host about one pane or project. */
export class CarriedState {
  private readonly values: Record<string, unknown>;
  /** The names whose values have been checked, or made here. The others came from the last host. */
  private readonly checked = new Set<string>();

  constructor(
    private readonly carrier: Carrier,
    private readonly key: string,
  ) {
    this.values = (carrier.received.values.get(key) ?? {}) as Record<string, unknown>;
    carrier.follow(key, () => this.values);
  }

  get<State>(name: string, schema: ZodType<State>): State {
    if (!this.checked.has(name)) this.values[name] = schema.safeParse(this.values[name]).data ?? schema.parse({});
    this.checked.add(name);
    this.carrier.touch(this.key);
    return this.values[name] as State;
  }

  forget(): void {
    this.carrier.forget(this.key);
  }
}

/**
 * As `stateFor`, for state that outlives a crash or a restart of the host, though not `canopy stop`:
 *
 *     const turnOf = carriedFor('turn', z.object({ startedAt: z.number().optional() }));
 *     turnOf(pane).startedAt = Date.now();
 *
 * The state is JSON, and starts as what the schema makes of `{}`. So does state from another version that does not fit
 * the schema. It never reaches the disk, so it may hold secrets. Getting it marks it as changed, so get it anew after
 * an `await`. To go on with work that the last host began, look at it when the host emits `takenOver`.
 */
export function carriedFor<State>(name: string, schema: ZodType<State>): (owner: { carried: CarriedState }) => State {
  return (owner) => owner.carried.get(name, schema);
}
