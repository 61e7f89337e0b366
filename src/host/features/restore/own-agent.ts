// The agent that a pane's own command line runs, and where on that line its arguments go.
import type { Agent } from '../../../agents/agent.ts';
import { forwardsArguments, programName } from '../../../agents/recognise.ts';
import type { Pane } from '../../core/panes/pane.ts';

export const commandOf = ({ program }: Pane, agent: Agent): string[] =>
  program.command.length > 0 ? program.command : agent.command;

/** How many words of the command name the agent, as in `npx codex`. 0 for a wrapper, whose arguments are its own. */
export function namingWords(command: string[], agent: Agent): number {
  const name = programName(command);
  if (!agent.processNames.includes(name)) return 0;
  return command.findIndex((word) => programName([word]) === name) + 1;
}

/** What follows `sh -c SCRIPT` reaches the agent only if the script hands it on. */
export const takesArguments = ([file = '', ...args]: string[]): boolean =>
  args.slice(0, -1).some(forwardsArguments) || !(/(^|\/)\w*sh$/.test(file) && args.some((arg) => /^-\w*c$/.test(arg)));
