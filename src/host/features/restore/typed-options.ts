// The options of an agent that was typed into a shell, read from its process. Runs in the worker.
import { programName } from '../../../agents/recognise.ts';
import { parseArguments } from '../../../agents/resume/arguments.ts';
import { RESUME_WAYS } from '../../../agents/resume/ways.ts';
import { findProgram } from '../../../panes/find-program.ts';
import { treeProcesses } from '../../../panes/processes/trees.ts';
import { readPart } from './finders/clues.ts';
import { argumentsOf, environmentOf } from './finders/process-facts.ts';

const SCRIPT_BYTES = 64 * 1024;

/** The words that a shell script on the PATH puts before its own arguments, when it hands over to the agent. */
async function wrapperWords(builtin: string, pid: number): Promise<string[]> {
  const file = await findProgram(builtin, await environmentOf(pid), '/');
  const script = file ? await readPart(file, SCRIPT_BYTES) : '';
  if (!/^#!.*sh\b/.test(script)) return [];
  return /^\s*exec (.*)"\$@"/m.exec(script.replaceAll('\\\n', ' '))?.[1]?.split(/[\s="']+/) ?? [];
}

/** Its arguments, without those that its wrapper would add again. Undefined where the system does not tell. */
export async function typedArguments({ builtin, root }: { builtin: string; root: number }) {
  const agent = (await treeProcesses({ root })).find(({ argv }) => programName(argv) === builtin);
  const grammar = RESUME_WAYS.get(builtin)?.grammar;
  if (!agent || !grammar) return undefined;
  const argv = await argumentsOf(agent.pid);
  const named = argv.findIndex((word) => programName([word]) === builtin);
  if (named < 0) return undefined;
  const parsed = parseArguments(grammar, argv.slice(named + 1));
  const isScript = /^(ba|z|da)?sh$/.test(programName(argv.slice(0, 1)));
  for (const word of isScript ? [] : await wrapperWords(builtin, agent.pid))
    if (word && parsed[0]?.name === word) parsed.shift();
  // An alias adds its options at each resume, and they must not pile up.
  const lines = parsed.map(({ words }) => words.join('\0'));
  return parsed.filter((_, index) => lines.lastIndexOf(lines[index] ?? '') === index).flatMap(({ words }) => words);
}
