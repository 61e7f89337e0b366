// Runs a pane's program again, with the conversation that it had.
import type { Agent } from '../../agents/agent.ts';
import { lastingArgs, withId } from '../../agents/resume/ways.ts';
import type { Environment } from '../../panes/environment.ts';
import { log } from '../log.ts';
import { prepareLaunch } from '../panes/launch.ts';
import type { Pane } from '../panes/pane.ts';
import { until } from '../panes/until.ts';
import { commandOf, namingWords, ownAgent, takesArguments, wayOf } from './own-agent.ts';
import { typeIntoShell } from './type-into-shell.ts';

/** A pane's environment with its `--env` values, and without them. */
export interface Environments {
  env: Environment;
  userEnv: Environment;
}

const agentOf = ({ project, conversation }: Pane) => project.host.agents.get(conversation?.agent ?? '');

/** What makes the pane's agent take up its conversation, if that is known. */
export function resumeArgs(pane: Pane): string[] | undefined {
  const agent = agentOf(pane);
  const args = agent && wayOf(pane.project.host, agent)?.args;
  if (!args || !(pane.isShell || (ownAgent(pane) === agent.name && takesArguments(commandOf(pane, agent)))))
    return undefined;
  const id = pane.conversation?.id;
  if (id) return withId(args, id);
  return args.some((arg) => arg.includes('{id}')) ? undefined : args;
}

/** A built-in agent takes them first, since Codex's are a subcommand. Anything else takes them last. */
function withResume(pane: Pane, agent: Agent, command: string[], resume: string[] = []): string[] {
  const way = wayOf(pane.project.host, agent);
  const at = namingWords(command, agent);
  if (!way?.choosers || at === 0) return [...command, ...resume];
  return [...command.slice(0, at), ...resume, ...lastingArgs(way, command.slice(at))];
}

/** On its screen, which a full-screen agent soon covers, and so to its project's clients too. */
function tell(pane: Pane, text: string): void {
  pane.note(`canopy: ${text}`);
  for (const { project, client } of pane.project.host.viewers)
    if (project === pane.project) client.send('notice', { text: `${pane.name}: ${text}`, tone: 'warning' });
}

/** Whether it gave up by itself before it showed a prompt or dialog, as agents do over a conversation that they no longer have. */
async function failsToBoot(pane: Pane): Promise<boolean> {
  const { launch } = pane;
  await until(pane, () => pane.launch !== launch || ['idle', 'waiting', 'exited', 'asleep'].includes(pane.state));
  return pane.launch === launch && pane.state === 'exited' && !!pane.exitCode && pane.exitCode < 126;
}

/** Works out how, which may be refused, and returns what does it. */
export async function prepareResume(pane: Pane, { env, userEnv }: Environments, cwd: string): Promise<() => void> {
  const { project, program, worktree, conversation } = pane;
  const agent = agentOf(pane);
  const resume = resumeArgs(pane);
  const isOwn = agent !== undefined && ownAgent(pane) === agent.name;
  const prepare = (extra: string[] | undefined) =>
    prepareLaunch(project.host, program, env, cwd, {
      worktree,
      userEnv,
      adjustArgs: (args) => (isOwn ? withResume(pane, agent, commandOf(pane, agent), extra).slice(1) : args),
    });
  const launch = await prepare(resume);

  const startAfreshIfNeeded = async () => {
    const fresh = (await failsToBoot(pane)) && (await prepare(undefined));
    if (!fresh || pane.launch !== launch || !project.panes.includes(pane)) return;
    pane.emulator.reset({ clear: true });
    tell(pane, `${agent?.title} could not resume with "${resume?.join(' ')}", so this is a new conversation.`);
    pane.start(fresh);
  };
  return () => {
    pane.emulator.reset({ clear: isOwn || program.agent !== null });
    if (conversation && !resume) {
      const outcome = pane.isShell ? 'it was not started again' : 'this is a new one';
      tell(pane, `${agent?.title ?? conversation.agent}'s last conversation is unknown, so ${outcome}.`);
      pane.conversation = null;
    }
    pane.revivesAgent = pane.isShell && resume !== undefined;
    pane.start(launch, resume && []);
    if (!agent || !resume) return;
    const finish = isOwn ? startAfreshIfNeeded() : typeIntoShell(pane, withResume(pane, agent, agent.command, resume));
    void finish.catch(log);
  };
}
