import type { Agent } from './agent.ts';

const LAUNCHER = /^(node|nodejs|bun|deno|python[\d.]*|ruby|npx|bunx|uvx|env|(ba|z|da|k|fi)?sh)$/;
const ASSIGNMENT_OR_OPTION = /^(-|\w+=)/;

/** Whether a shell's script hands its arguments to one program. The word after such a script is the program's name. */
export const forwardsArguments = (script: string): boolean => /^[\w.-]+ ("\$@"|\$argv\[2\.\.\])$/.test(script);

const baseName = (path: string) =>
  path.slice(path.lastIndexOf('/') + 1).replace(/^-|\.([cm]?js|ts|py|rb|sh|exe)$/g, '');

/** The program that a command line runs, looking past interpreters: `node --flag /lib/codex.js` gives `codex`. */
export function programName(argv: readonly string[]): string {
  const [first = '', ...rest] = argv;
  const names = [first, ...rest.filter((word) => !ASSIGNMENT_OR_OPTION.test(word) && !forwardsArguments(word))].map(
    baseName,
  );
  return names.find((name) => !LAUNCHER.test(name)) ?? baseName(first);
}

/** Returns the agent that one of these command lines runs. The earliest line that runs one wins. */
export function recogniseAgent(commands: readonly (readonly string[])[], agents: Iterable<Agent>): Agent | null {
  const known = [...agents];
  for (const name of commands.map(programName)) {
    const agent = known.find(({ processNames }) => processNames.includes(name));
    if (agent) return agent;
  }
  return null;
}

/** Whether this is a shell that was given no script to run. */
export function isShell(argv: readonly string[]): boolean {
  return /^((ba|z|da|k|t?c|fi)?sh|nu|pwsh)$/.test(programName(argv)) && !argv.some((word) => /^-\w*c$/.test(word));
}
