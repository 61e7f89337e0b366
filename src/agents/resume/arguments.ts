// Reads an agent's command line as the agent does, to tell its options from its first prompt.

/** What an agent's `--help` says of its arguments. Every `--no-…` option takes no value. */
export interface Grammar {
  /** Whether a plain argument is the first prompt. If it is not, only the options that a resume drops need be listed. */
  plainIsPrompt?: boolean;
  /** Whether `true` or `false` may follow an option that takes no value. */
  spellsBooleans?: boolean;
  /** Options and subcommands that choose a conversation. */
  choosers: string[];
  /** Options that give the first prompt, or go with it. */
  prompts: string[];
  /** Options and subcommands with which it does one job, rather than open a conversation. */
  jobs: string[];
  /** Options that take no value. */
  switches: string[];
  /** Options that take one value, even one that begins with a dash. */
  valued: string[];
  /** Options that take a value if one follows. */
  optional?: string[];
  /** Options that take every value up to the next option. */
  lists?: string[];
}

/** An option with its values, a subcommand, or with an empty name, a plain argument. */
export interface Argument {
  name: string;
  words: string[];
  /** The option is not in the grammar, so the word after it may be its value or the first prompt. */
  unsure?: boolean;
}

const isOption = (word: string) => /^-(-?[^\s=-][^\s=]*(=|$)|[^\s-]|-$)/.test(word);

/** `-yi` gives `-y` and `-i`. */
function unbundled({ switches }: Grammar, word: string): string[] {
  const first = word.slice(0, 2);
  return /^-\w\w/.test(word) && switches.includes(first) ? [first, `-${word.slice(2)}`] : [word];
}

/** How many of the words that follow an option are its values. Undefined if the grammar does not say. */
function valueCount(grammar: Grammar, name: string, rest: string[]): number | undefined {
  const nextOption = rest.findIndex(isOption);
  const plain = nextOption < 0 ? rest.length : nextOption;
  if (grammar.valued.includes(name)) return 1;
  if (grammar.lists?.includes(name)) return plain;
  if (grammar.switches.includes(name) || name.startsWith('--no-'))
    return grammar.spellsBooleans && /^(true|false)$/.test(rest[0] ?? '') ? 1 : 0;
  if (plain === 0 || grammar.optional?.includes(name) || !grammar.plainIsPrompt) return Math.min(plain, 1);
  return undefined;
}

export function parseArguments(grammar: Grammar, args: string[]): Argument[] {
  const parsed: Argument[] = [];
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') return [...parsed, { name: '', words: [word, ...rest] }];
    if (!isOption(word)) {
      const isFirst = parsed.every(({ name }) => name.startsWith('-'));
      const isSubcommand = isFirst && [...grammar.choosers, ...grammar.jobs].includes(word);
      const takesId = isSubcommand && grammar.choosers.includes(word) && !rest.includes('--last');
      const id = takesId && rest[0] !== undefined && !isOption(rest[0]) ? rest.splice(0, 1) : [];
      parsed.push({ name: isSubcommand ? word : '', words: [word, ...id] });
      continue;
    }
    const [option = word, ...bundled] = unbundled(grammar, word);
    rest.unshift(...bundled);
    const name = option.startsWith('--') ? option.replace(/=.*/s, '') : option.slice(0, 2);
    const count = name === option ? valueCount(grammar, name, rest) : 0;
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

/** Unlike JSON, or a rule such as `Bash(git push)`. */
const isSentence = (word: string) => /\s/.test(word) && !/^(\{.*\}|\[.*\]|\w+\(.*\))$/s.test(word.trim());

/** Unlike a number, a path or a list. */
const mayBePrompt = (word: string) => isSentence(word) || /^\/?\p{L}[\p{L}\p{M}-]*[.?!。]?$/u.test(word);

export const isJob = (grammar: Grammar, args: string[]): boolean =>
  parseArguments(grammar, args).some(({ name }) => grammar.jobs.includes(name));

export const choosesConversation = (grammar: Grammar, args: string[]): boolean =>
  parseArguments(grammar, args).some(({ name }) => grammar.choosers.includes(name));

const givesPrompt = (grammar: Grammar, { name }: Argument) =>
  name === '' ? grammar.plainIsPrompt === true : grammar.prompts.includes(name);

export const hasFirstPrompt = (grammar: Grammar, args: string[]): boolean =>
  parseArguments(grammar, args).some((argument) => givesPrompt(grammar, argument));

/**
 * An agent's arguments without its first prompt and, unless they are to be kept, without those that chose its
 * conversation. There are two readings, the likelier first, if a word after an unknown option may be the prompt: the
 * option alone, and `--option=word`. Neither can send a prompt, and an agent refuses to start with the wrong one.
 */
export function lastingArgs(grammar: Grammar, args: string[], { keepChoosers = false } = {}): string[][] {
  const parsed = parseArguments(grammar, args);
  const kept = parsed.filter(
    (one) => !givesPrompt(grammar, one) && (keepChoosers || !grammar.choosers.includes(one.name)),
  );
  const suspects = parsed.some((one) => one.name === '')
    ? []
    : kept.filter(({ unsure, words }) => unsure && mayBePrompt(words[1] ?? ''));
  const doubted = suspects.findLast(({ words }) => isSentence(words[1] ?? '')) ?? suspects.at(-1);
  const spelt = (one: Argument) => (suspects.includes(one) ? joined(one) : one.words);
  if (!doubted) return [kept.flatMap(spelt)];
  // It goes last, where it can take no other option for its value.
  const alone = [...kept.filter((one) => one !== doubted).flatMap(spelt), doubted.name];
  const readings = [kept.flatMap(spelt), alone];
  return isSentence(doubted.words[1] ?? '') ? readings.reverse() : readings;
}

const joined = ({ name, words }: Argument) => [words.join(name.startsWith('--') ? '=' : '')];
