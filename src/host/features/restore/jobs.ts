// What the worker reads from a pane's processes, so that the pane can be started again as it was.

import type { Options } from '../../../agents/agent-config.ts';
import { parseArguments } from '../../../agents/options.ts';
import { programName } from '../../../agents/recognise.ts';
import { findProgram } from '../../../panes/find-program.ts';
import { argumentsOf, directoryOf, environmentOf, readPart } from '../../../panes/processes/process-facts.ts';
import { treeProcesses } from '../../../panes/processes/trees.ts';
import { findConversation } from './find-conversation.ts';

const SCRIPT_BYTES = 64 * 1024;

/** The words that a shell script on the PATH puts before its own arguments, when it hands over to the agent. */
async function wrapperWords(name: string, pid: number): Promise<string[]> {
  const file = await findProgram(name, await environmentOf(pid), '/');
  const script = file ? await readPart(file, SCRIPT_BYTES) : '';
  if (!/^#!.*sh\b/.test(script)) return [];
  return /^\s*exec (.*)"\$@"/m.exec(script.replaceAll('\\\n', ' '))?.[1]?.split(/[\s="']+/) ?? [];
}

/** The agent's arguments, without those that its wrapper would add again. Undefined on a system without /proc. */
async function typedArguments(request: { programNames: string[]; options: Options; root: number }) {
  const { programNames, options, root } = request;
  const agent = (await treeProcesses({ root })).find(({ argv }) => programNames.includes(programName(argv)));
  if (!agent) return undefined;
  const name = programName(agent.argv);
  const argv = await argumentsOf(agent.pid);
  const named = argv.findIndex((word) => programName([word]) === name);
  if (named < 0) return undefined;
  const parsed = parseArguments(options, argv.slice(named + 1));
  const isScript = /^(ba|z|da)?sh$/.test(programName(argv.slice(0, 1)));
  for (const word of isScript ? [] : await wrapperWords(name, agent.pid))
    if (word && parsed[0]?.name === word) parsed.shift();
  // An alias adds its options at each resume, and they must not pile up.
  const lines = parsed.map(({ words }) => words.join('\0'));
  return parsed.filter((_, index) => lines.lastIndexOf(lines[index] ?? '') === index).flatMap(({ words }) => words);
}

/** Returns the directory of the shell under `root`. In a sandbox, the root is not the shell. */
async function shellDirectory({ root, shell }: { root: number; shell: string | undefined }) {
  const found = shell ? (await treeProcesses({ root })).find(({ argv }) => argv[0] === shell) : undefined;
  return directoryOf(found?.pid ?? root);
}

export const restoreJobs = { findConversation, shellDirectory, typedArguments };
