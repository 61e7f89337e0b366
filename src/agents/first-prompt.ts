// Takes the first prompt out of a command that starts an agent indirectly: a wrapper, or a script such as `sh -c`'s.
import { split } from 'shlex';
import type { Agent } from './agent.ts';
import { firstPrompt, isSentence } from './options.ts';
import { programName } from './recognise.ts';

/** A word of a shell script with its quotes and substitutions, or a character that ends a command. */
const SCRIPT_WORD = /(?:[^\s;&|()<>'"\\`$]|\\.|'[^']*'|"(?:[^"\\]|\\.)*"|\$\([^)]*\)|`[^`]*`|\$)+|[;&|()<>\n]/gs;
const ENDS_COMMAND = /^[;&|()<>\n]$/;
/** It may stand for any number of arguments, such as the agent's options. */
const SPREADS = /^[$`](?!')|^"\$[@*]"$/;

interface Word {
  value: string;
  spelt: string;
  start: number;
}

function wordsOf(script: string): Word[] {
  try {
    const words = [...script.matchAll(SCRIPT_WORD)];
    return words.map(({ 0: spelt, index }) => ({ value: split(spelt).join(' '), spelt, start: index }));
  } catch {
    // Not every argument is a script.
    return [];
  }
}

const lastRun = (values: string[], run: string[]): number =>
  run.length === 0 ? -1 : values.findLastIndex((_, at) => run.every((word, offset) => values[at + offset] === word));

function withoutRun(script: string, run: string[]): string | undefined {
  const words = wordsOf(script);
  const values = words.map(({ value }) => value);
  const at = lastRun(values, run);
  const [first, last] = [words[at], words[at + run.length - 1]];
  if (!first || !last || at === 0) return undefined;
  return script.slice(0, first.start) + script.slice(last.start + last.spelt.length);
}

/** Returns the arguments that a script gives the agent, or undefined if it does not name the agent as a command. */
function argumentsIn(script: string, { processNames }: Agent): string[] | undefined {
  const commands: Word[][] = [[]];
  for (const word of wordsOf(script)) {
    if (ENDS_COMMAND.test(word.spelt)) commands.push([]);
    else if (!SPREADS.test(word.spelt) && !/^(exec|then|else|do)$/.test(word.spelt)) commands.at(-1)?.push(word);
  }
  const values = commands
    .map((words) => words.map(({ value }) => value))
    .findLast((words) => words.length > 1 && processNames.includes(programName(words)));
  return values?.slice(values.findIndex((word) => processNames.includes(programName([word]))) + 1);
}

/**
 * `seen` is the prompt that the running agent was found to have been given: empty for none, and undefined if nobody
 * has looked. Returns undefined if there was one and the command does not show where it comes from.
 */
export function withoutFirstPrompt(command: string[], agent: Agent, seen: string[] | undefined): string[] | undefined {
  const { options } = agent;
  if (!options || seen?.length === 0) return command;
  const withoutArguments = (run: string[]) => {
    const at = lastRun(command, run);
    return at > 0 ? command.toSpliced(at, run.length) : undefined;
  };
  const exact = seen && withoutArguments(seen);
  if (exact) return exact;
  for (const [at, script] of command.entries()) {
    const written = argumentsIn(script, agent);
    const shorter = (seen && withoutRun(script, seen)) ?? withoutRun(script, firstPrompt(options, written ?? []));
    if (shorter) return command.with(at, shorter);
    if (written && !seen) return command;
  }
  if (seen) return undefined;
  // A wrapper's arguments may be its own, so only prose at the end counts.
  const guess = firstPrompt(
    options,
    command.slice(-2).filter((word) => word.startsWith('-') || word === command.at(-1)),
  );
  return (
    (isSentence(guess.at(-1) ?? '') && !/^-\w*c$/.test(command.at(-2) ?? '') && withoutArguments(guess)) || command
  );
}
