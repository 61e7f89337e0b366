// The pieces from which the schemas of a host's messages are built. They are used only on another machine's host.
import { z } from 'zod';
import { visibleControls, visibleLines } from '../../terminal/visible-text.ts';

/** Where a message comes from. */
export interface Origin {
  machine: string;
  /** How far that machine's clock is ahead of this one's. */
  aheadMs: number;
}

/** zod hands a transform nothing but the value, so the origin is kept here while a message is checked. */
let origin: Origin = { machine: '', aheadMs: 0 };

export function checkFrom<Value>(from: Origin, schema: z.ZodType<Value>, value: unknown): Value {
  origin = from;
  return schema.parse(value);
}

/** A schema for every field, optional ones included, so that a field which is added to a type fails the type check here. */
export type Fields<Type> = { [Key in keyof Required<Type>]: z.ZodType<Type[Key]> };

/** Fields that it does not know are dropped. */
export const object = <Type>(fields: Fields<NoInfer<Type>>) =>
  z.object(fields as z.ZodRawShape) as unknown as z.ZodType<Type>;

/** Unlike `z.array`, it stops at the first fault, rather than describe each of a million. */
export const list = <Item>(item: z.ZodType<Item>, most = 200_000): z.ZodType<Item[]> =>
  z
    .custom<unknown[]>((value) => Array.isArray(value) && value.length <= most, `not a list of at most ${most}`)
    .transform((items) => items.map((each) => item.parse(each)));

export const flag = z.boolean();
export const count = z.int().min(0);
export const number = z.number().min(-1e15).max(1e15);
/** A name, an id or a path. It goes back to the host as it is, so whoever shows it spells out control characters. */
export const name = z.string().max(8192);
export const names = list(name);
/** Somebody's text, such as a file's, which only the size of a message limits. */
export const text = z.string();
export const texts = list(text, 2_000_000);
/** A prompt, which the CLI prints as it is. */
export const prompt = text.transform(visibleControls);
/** What the host says to the user. It is cut to a length, and its control characters are spelt out. */
export const wording = z.string().transform((said) => visibleLines(said.slice(0, 20_000)));
export const wordings = list(wording);

/** Times arrive by the other machine's clock, and leave by this one's. */
export const moment = number.transform((ms) => ms - origin.aheadMs);
export const isoMoment = z.iso
  .datetime({ offset: true })
  .transform((at) => (origin.aheadMs ? new Date(Date.parse(at) - origin.aheadMs).toISOString() : at));
/** What the user calls the machine, whatever it calls itself. */
export const machineName = z
  .unknown()
  .optional()
  .transform(() => origin.machine);
