// Reads an agent's command line as the agent does, to tell its options from its first prompt.
import type { Options } from './agent-config.ts';

/** Splits at white space, so that an agent's long lists stay short to write. */
export const words = (text: string): string[] => text.trim().split(/\s+/);

/** An id becomes an argument, so it must not look like an option. */
export const CONVERSATION_ID = /^\w[\w.:-]*$/;

export const withId = (args: string[], id: string): string[] => args.map((arg) => arg.replaceAll('{id}', id));

/** An option with its values, a subcommand, or with an empty name, a plain argument. */
export interface Argument {
  name: string;
  words: string[];
  /** The option is not listed, so the word after it may be its value or the first prompt. */
  unsure?: boolean;
}

const isOption = (word: string) => /^-(-?[^\s=-][^\s=]*(=|$)|[^\s-]|-$)/.test(word);

/** `-yi` gives `-y` and `-i`. */
function splitBundle({ switches }: Options, word: string): string[] {
  const first = word.slice(0, 2);
  return /^-\w\w/.test(word) && switches?.includes(first) ? [first, `-${word.slice(2)}`] : [word];
}

/** How many of the words that follow an option are its values. Undefined if the option is not listed. */
function valueCount(options: Options, name: string, rest: string[]): number | undefined {
  const nextOption = rest.findIndex(isOption);
  const plain = nextOption < 0 ? rest.length : nextOption;
  if (options.valued?.includes(name)) return 1;
  if (options.lists?.includes(name)) return plain;
  if (options.switches?.includes(name) || name.startsWith('--no-'))
    return options.boolean_values && /^(true|false)$/.test(rest[0] ?? '') ? 1 : 0;
  if (plain === 0 || options.optional?.includes(name) || !options.positional_prompt) return Math.min(plain, 1);
  return undefined;
}

export function parseArguments(options: Options, args: string[]): Argument[] {
  const parsed: Argument[] = [];
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') return [...parsed, { name: '', words: [word, ...rest] }];
    if (!isOption(word)) {
      const isFirst = parsed.every(({ name }) => name.startsWith('-'));
      const isSubcommand = isFirst && (options.conversation?.includes(word) || options.jobs?.includes(word));
      const takesId = isSubcommand && options.conversation?.includes(word) && !rest.includes('--last');
      const id = takesId && rest[0] !== undefined && !isOption(rest[0]) ? rest.splice(0, 1) : [];
      parsed.push({ name: isSubcommand ? word : '', words: [word, ...id] });
      continue;
    }
    const [option = word, ...bundled] = splitBundle(options, word);
    rest.unshift(...bundled);
    const name = option.startsWith('--') ? option.replace(/=.*/s, '') : option.slice(0, 2);
    const count = name === option ? valueCount(options, name, rest) : 0;
    if (count !== undefined) parsed.push({ name, words: [option, ...rest.splice(0, count)] });
    else {
      // Of several plain words, at most the last is a prompt, and only if it reads like one.
      const plain = rest.splice(0, [...rest, '--'].findIndex(isOption));
      const last = plain.at(-1) ?? '';
      if (plain.length > 1 && isSentence(last)) rest.unshift(...plain.splice(-1));
      parsed.push({ name, words: [option, ...plain], unsure: plain.length === 1 });
    }
  }
  return parsed;
}

/** Whether an argument is several words of prose, rather than JSON or a rule such as `Bash(git push)`. */
export const isSentence = (word: string) => /\s/.test(word) && !/^(\{.*\}|\[.*\]|\w+\(.*\))$/s.test(word.trim());

/** Whether an argument could be a prompt. A number, a path or a list could not. */
const mayBePrompt = (word: string) => isSentence(word) || /^\/?\p{L}[\p{L}\p{M}-]*[.?!。]?$/u.test(word);

export const isJob = (options: Options, args: string[]): boolean =>
  parseArguments(options, args).some(({ name }) => options.jobs?.includes(name));

export const choosesConversation = (options: Options, args: string[]): boolean =>
  parseArguments(options, args).some(({ name }) => options.conversation?.includes(name));

const givesPrompt = (options: Options, { name }: Argument) =>
  name === '' ? options.positional_prompt === true : options.prompt?.includes(name);

/** Returns the words that give the first prompt, with their option. A one-off job's task does not count. */
export const firstPrompt = (options: Options, args: string[]): string[] =>
  isJob(options, args)
    ? []
    : parseArguments(options, args).flatMap((argument) => (givesPrompt(options, argument) ? argument.words : []));

/**
 * An agent's arguments without its first prompt and, unless they are to be kept, without those that chose its
 * conversation. There are two readings, the likelier first, if a word after an unknown option may be the prompt: the
 * option alone, and `--option=word`. Neither can send a prompt, and an agent refuses to start with the wrong one.
 */
export function argsToKeep(options: Options, args: string[], { keepConversation = false } = {}): string[][] {
  const parsed = parseArguments(options, args);
  const kept = parsed.filter(
    (one) => !givesPrompt(options, one) && (keepConversation || !options.conversation?.includes(one.name)),
  );
  const suspects = parsed.some((one) => one.name === '')
    ? []
    : kept.filter(({ unsure, words }) => unsure && mayBePrompt(words[1] ?? ''));
  const doubted = suspects.findLast(({ words }) => isSentence(words[1] ?? '')) ?? suspects.at(-1);
  const spelt = (one: Argument) => (suspects.includes(one) ? joined(one) : one.words);
  if (!doubted) return [kept.flatMap(spelt)];
  // The doubted option goes last, where it can take no other option for its value.
  const alone = [...kept.filter((one) => one !== doubted).flatMap(spelt), doubted.name];
  const readings = [kept.flatMap(spelt), alone];
  return isSentence(doubted.words[1] ?? '') ? readings.reverse() : readings;
}

const joined = ({ name, words }: Argument) => [words.join(name.startsWith('--') ? '=' : '')];
