// Runs a pane's program again, with the conversation that it had.

import type { Agent } from '../../../agents/agent.ts';
import { withoutFirstPrompt } from '../../../agents/first-prompt.ts';
import { argsToKeep, isJob, withId } from '../../../agents/options.ts';
import { recogniseAgent } from '../../../agents/recognise.ts';
import type { Environment } from '../../../panes/environment.ts';
import { UserError } from '../../../store/errors.ts';
import { shellWord } from '../../../text/words.ts';
import { log } from '../../core/log.ts';
import { prepareLaunch } from '../../core/panes/launch.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { until } from '../../core/panes/until.ts';
import { commandOf, isIndirect, nameConversation, namingWords, takesArguments } from './conversations.ts';

const PROMPT_TIMEOUT_MS = 20_000;
const AGENT_TIMEOUT_MS = 10_000;

/** A pane's environment with its `--env` values, and without them. */
export interface Environments {
  env: Environment;
  userEnv: Environment;
}

const agentOf = ({ project, conversation }: Pane) => project.host.agents.get(conversation?.agent ?? '');

/** Returns the arguments that make the pane's agent resume its conversation, if they are known. */
export function resumeArgs(pane: Pane): string[] | undefined {
  const agent = agentOf(pane);
  const args = agent?.resume?.args;
  if (!agent || !args || !(pane.isShell || (pane.ownAgent === agent.name && takesArguments(commandOf(pane, agent)))))
    return undefined;
  const id = pane.conversation?.id;
  if (id) return withId(args, id);
  return args.some((arg) => arg.includes('{id}')) ? undefined : args;
}

/** Returns a wrapper's command without the agent's first prompt. Throws if that is out of reach, as inside a script file. */
function promptless({ name, program, conversation }: Pane, agent: Agent, command: string[]): string[] {
  const kept = withoutFirstPrompt(command, agent, program.firstPrompt);
  if (kept) return kept;
  const args = conversation?.id ? withId(agent.resume?.args ?? [], conversation.id) : [];
  const byHand = [...agent.programNames.slice(0, 1), ...args].map(shellWord).join(' ');
  throw new UserError(
    `${name} was not started again, because ${shellWord(command[0] ?? '')} would send ${agent.title} its first prompt once more. To go on with the conversation, run "${byHand}" in a shell there. Next time, give the prompt with --prompt.`,
  );
}

/** Returns the command with `resume` and without its first prompt, once for each reading of its arguments. */
function withResume(pane: Pane, agent: Agent, command: string[], resume: string[] = []): string[][] {
  const { options } = agent;
  const at = namingWords(command, agent);
  if (isIndirect(command, agent)) return [[...promptless(pane, agent, command), ...resume]];
  const args = command.slice(at);
  const keepConversation = !pane.conversation;
  if (options && keepConversation && isJob(options, args)) return [command];
  return (options ? argsToKeep(options, args, { keepConversation }) : [args]).map((kept) => [
    ...command.slice(0, at),
    ...(agent.resume?.first ? [...resume, ...kept] : [...kept, ...resume]),
  ]);
}

/** The command that was typed into the shell, as far as it is known. */
function typedCommand({ conversation }: Pane, agent: Agent): string[] {
  const at = namingWords(agent.command, agent);
  if (!conversation?.options) return agent.command;
  return [...(at > 0 ? agent.command.slice(0, at) : agent.processNames.slice(0, 1)), ...conversation.options];
}

/** The agent that the pane's own command runs, whether or not it has had a conversation. */
function startedAgent({ program, project: { host } }: Pane): Agent | undefined {
  if (program.agent !== null) return host.agents.get(program.agent);
  return recogniseAgent([program.command], host.agents.values()) ?? undefined;
}

/** Writes a note in the pane. A full-screen agent soon covers that, so the project's clients get a notice too. */
function tell(pane: Pane, text: string): void {
  pane.note(`canopy: ${text}`);
  for (const { project, client } of pane.project.host.attachedClients)
    if (project === pane.project) client.send('notice', { text: `${pane.name}: ${text}`, tone: 'warning' });
}

/** Resolves to whether the agent failed before it showed a prompt or dialog, as agents do if a conversation is gone. */
async function failsToBoot(pane: Pane): Promise<boolean> {
  const { launch } = pane;
  await until(pane, () => pane.launch !== launch || ['idle', 'waiting', 'exited', 'asleep'].includes(pane.state));
  return pane.launch === launch && pane.state === 'exited' && !!pane.exitCode && pane.exitCode < 126;
}

/** Waits for the shell's first prompt. Resolves to false if a start-up file asks a question or the user types first. */
async function showsFirstPrompt(pane: Pane, needsPaste: boolean): Promise<boolean> {
  const { monitor } = pane;
  const typed = new AbortController();
  const onInput = (keys: string) => !keys.startsWith('\x1b') && typed.abort();
  pane.on('input', onInput);
  // A shell that is slow to start looks idle before its line editor has asked for pastes to be marked.
  const isReady = () => monitor?.verdict.state === 'idle' && (!needsPaste || pane.emulator.modes.bracketedPaste);
  const settled = () => isReady() || monitor?.verdict.state === 'waiting';
  await until(pane, settled, { timeoutMs: PROMPT_TIMEOUT_MS, signal: typed.signal });
  pane.off('input', onInput);
  return pane.monitor === monitor && isReady() && !typed.signal.aborted;
}

/** Resumes an agent in a shell that has just started, as the user would, so that the shell is there when it ends. */
async function typeIntoShell(pane: Pane, command: string[]): Promise<void> {
  const { monitor } = pane;
  const line = command.map(shellWord).join(' ');
  // Typed, a tab in a value would complete and an escape would edit the line.
  const needsPaste = /\p{Cc}/u.test(line);
  const ready = await showsFirstPrompt(pane, needsPaste);
  if (ready) {
    if (needsPaste) pane.input.send({ type: 'paste', text: line });
    else pane.input.send(Buffer.from(line));
    pane.input.send(Buffer.from('\r'));
    await until(pane, () => !!monitor?.agent, { timeoutMs: AGENT_TIMEOUT_MS });
  }
  if (pane.monitor !== monitor) return;
  if (!ready) pane.project.host.warn(`To resume the conversation in ${pane.name}, run there: ${line}`);
  pane.setRevivesAgent(false);
}

/**
 * Returns the function that starts the pane again. Throws if it cannot be started. A pane that has never got past its
 * set-up (`isFirstStart`) has yet to send its first prompt.
 */
export async function prepareResume(
  pane: Pane,
  { env, userEnv }: Environments,
  cwd: string,
  isFirstStart: boolean,
): Promise<() => void> {
  const { program, worktree, conversation } = pane;
  const { host } = pane.project;
  const agent = agentOf(pane);
  const resume = resumeArgs(pane);
  const isOwn = agent !== undefined && pane.ownAgent === agent.name;
  const started = isFirstStart ? undefined : startedAgent(pane);
  const readings = (extra?: string[]) => (started ? withResume(pane, started, commandOf(pane, started), extra) : []);
  const resuming = isOwn && resume ? readings(resume) : [];
  // A new conversation's id is added last, so a reading that may end with an option that lacks its value must wait.
  const fresh = readings().sort((a, b) => b.join().length - a.join().length);
  const [first, ...fallbacks] = [...resuming, ...fresh];
  const prepare = (command: string[] | undefined) =>
    prepareLaunch(host, program, env, cwd, { worktree, userEnv, adjustArgs: (args) => command?.slice(1) ?? args });
  const launch = await prepare(first);

  const fallBackIfNeeded = async () => {
    for (const command of fallbacks) {
      const failed = pane.launch;
      const next = (await failsToBoot(pane)) && (await prepare(command));
      if (!next || pane.launch !== failed || pane.closed) return;
      pane.emulator.reset({ clear: true });
      if (resuming.length > 0 && command === fresh[0])
        tell(pane, `${agent?.title} could not resume with "${resume?.join(' ')}", so this is a new conversation.`);
      pane.start(next, resuming.includes(command) ? [] : nameConversation(pane, next));
    }
  };
  return () => {
    pane.emulator.reset({ clear: isOwn || program.agent !== null });
    if (conversation && !resume) {
      const outcome = pane.isShell ? 'it was not started again' : 'this is a new one';
      tell(pane, `${agent?.title ?? conversation.agent}'s last conversation is unknown, so ${outcome}.`);
      pane.update({ conversation: null });
    }
    pane.setRevivesAgent(pane.isShell && resume !== undefined);
    pane.start(launch, resume ? [] : nameConversation(pane, launch));
    const [typed] = agent && pane.revivesAgent ? withResume(pane, agent, typedCommand(pane, agent), resume) : [];
    void (typed ? typeIntoShell(pane, typed) : fallBackIfNeeded()).catch(log);
  };
}
