import { programName } from '../recognise.ts';

/** An id becomes an argument, so it must not look like an option. */
export const CONVERSATION_ID = /^\w[\w.:-]*$/;

/** How an agent takes up a conversation again. `{id}` stands for the conversation's id. */
export interface ResumeWay {
  args: string[];
  /** Arguments that start a conversation with an id of canopy's choosing. */
  start?: string[] | undefined;
  /** Its own options that choose a conversation. */
  choosers?: RegExp;
  /** Its options that give a first prompt, which a resume must not send again. */
  prompts?: RegExp;
  /** For an agent whose first prompt is a plain argument: its options that take no value. */
  switches?: RegExp;
}

const WITH_ID = ['--session-id', '{id}'];

export const RESUME_WAYS = new Map<string, ResumeWay>(
  Object.entries({
    claude: {
      args: ['--resume', '{id}'],
      start: WITH_ID,
      choosers: /^(-[cr]|--(continue|resume|session-id|fork-session|from-pr|teleport))(=|$)/,
      switches: /^--((allow-)?dangerously-.*|no-.*|disable-.*|verbose|ide|chrome|bare|strict-mcp-config)$/,
    },
    codex: {
      args: ['resume', '{id}'],
      choosers: /^(resume|fork|--last|--all)$/,
      switches: /^--(dangerously-.*|no-.*|search|oss|yolo|full-auto|approve-for-me|strict-config|worktree)$/,
    },
    gemini: {
      args: ['--resume', '{id}'],
      start: WITH_ID,
      choosers: /^(-r|--(resume|session-id|session-file))(=|$)/,
      prompts: /^(-i|--prompt-interactive)(=|$)/,
      switches: /^(-[dsy]|--(debug|sandbox|yolo|skip-trust|screen-reader))$/,
    },
    copilot: {
      args: ['--resume={id}'],
      start: WITH_ID,
      choosers: /^(-r|--(continue|resume|session-id))(=|$)/,
      prompts: /^(-i|--interactive)(=|$)/,
    },
    opencode: {
      args: ['--session', '{id}'],
      choosers: /^(-[cs]|--(continue|session|fork))(=|$)/,
      prompts: /^--prompt(=|$)/,
    },
  }),
);

/** The built-in agent that an agent is, by its name or by the program that it runs. */
export const builtinBehind = ({ name, command }: { name: string; command: string[] }): string | undefined =>
  [name, programName(command)].find((each) => RESUME_WAYS.has(each));

export const withId = (args: string[], id: string): string[] => args.map((arg) => arg.replaceAll('{id}', id));

/** An agent's own arguments, without those that chose its conversation or gave its first prompt. */
export function lastingArgs({ choosers, prompts, switches }: ResumeWay, args: string[]): string[] {
  const options = switches && args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const isDropped = (option: string) => choosers?.test(option) || prompts?.test(option);
  return options.filter((arg, index) => {
    if (arg.startsWith('-')) return !isDropped(arg);
    const before = options[index - 1] ?? '';
    const isValue = /^-[^=]*$/.test(before) && !switches?.test(before);
    return isValue ? !isDropped(before) : !switches;
  });
}
