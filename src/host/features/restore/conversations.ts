// Keeps `pane.conversation` true while an agent runs, so that it is known whenever the host dies.

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Agent } from '../../../agents/agent.ts';
import { argsToKeep, CONVERSATION_ID, choosesConversation, firstPrompt, withId } from '../../../agents/options.ts';
import { forwardsArguments, programName } from '../../../agents/recognise.ts';
import { PANE_TOKEN } from '../../../panes/environment.ts';
import { stateFor } from '../../core/feature-state.ts';
import { carriedFor } from '../../core/handover/carried-state.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Launch } from '../../core/panes/launch.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { followsEnter } from './prompt-time.ts';

/** An agent's files may lag this far behind its screen. */
const RECORDED_WITHIN_MS = 1500;

const trackingOf = carriedFor(
  'conversation',
  z.object({
    /**
     * The id that the latest start gave, and that start's token. An agent keeps no conversation until it is spoken to,
     * so the id waits here.
     */
    chosen: z.object({ id: z.string(), token: z.string().optional() }).optional(),
    /** When Enter was last pressed at the agent's prompt. */
    enteredAt: z.number().optional(),
  }),
);

const nextLookOf = stateFor((_: Pane): { timer?: NodeJS.Timeout } => ({}));

export const commandOf = ({ program }: Pane, agent: Agent): string[] =>
  program.command.length > 0 ? program.command : [...agent.command, ...(program.args ?? [])];

/** How many words of the command name the agent, as in `npx codex`. 0 for a wrapper, whose arguments are its own. */
export function namingWords(command: string[], agent: Agent): number {
  const name = programName(command);
  if (!agent.processNames.includes(name)) return 0;
  return command.findIndex((word) => programName([word]) === name) + 1;
}

/** What follows `sh -c SCRIPT` reaches the agent only if the script hands it on. */
export const takesArguments = ([file = '', ...args]: string[]): boolean =>
  args.slice(0, -1).some(forwardsArguments) || !(/(^|\/)\w*sh$/.test(file) && args.some((arg) => /^-\w*c$/.test(arg)));

/** Whether a wrapper or a script stands between the command and the agent. */
export const isIndirect = (command: string[], agent: Agent): boolean =>
  namingWords(command, agent) === 0 || !takesArguments(command);

function chosenId(pane: Pane): string | undefined {
  const { chosen } = trackingOf(pane);
  return pane.launch && chosen?.token === pane.launch.env[PANE_TOKEN] ? chosen?.id : undefined;
}

/** The arguments that give a new conversation its id, if the pane's agent takes them. */
export function nameConversation(pane: Pane, launch: Launch): string[] {
  const { host } = pane.project;
  const agent = host.agents.get(pane.program.agent ?? '');
  if (!agent?.resume?.start) return [];
  const command = commandOf(pane, agent);
  const isAgent = pane.program.command.length === 0 || namingWords(command, agent) > 0;
  if (!isAgent || !takesArguments(command) || launch.args.includes('--')) return [];
  if (agent.options && choosesConversation(agent.options, command.slice(namingWords(command, agent) || 1))) return [];
  const id = randomUUID();
  trackingOf(pane).chosen = { id, token: launch.env[PANE_TOKEN] };
  return withId(agent.resume.start, id);
}

function remember(pane: Pane, conversation: Pane['conversation']): void {
  if (JSON.stringify(conversation) === JSON.stringify(pane.conversation)) return;
  pane.update({ conversation });
}

/**
 * Whether another pane's prompt in the same directory could be taken for this one's latest.
 * An agent may write its transcript late, so that for a while only the other pane's is there.
 */
function hasRival(pane: Pane, others: Pane[]): boolean {
  const { enteredAt } = trackingOf(pane);
  const isRival = (other: Pane) =>
    other.cwd === pane.cwd &&
    other.agent?.name === pane.agent?.name &&
    !other.conversation?.id &&
    followsEnter(trackingOf(other).enteredAt ?? Number.NaN, enteredAt ?? Number.NaN);
  return others.some(isRival);
}

/** Asks the agent's own files which conversation it is in: the user may have started or picked another. */
export async function learnConversation(pane: Pane): Promise<void> {
  const { agent, pty, launch, project } = pane;
  if (!agent || !(agent.conversation || agent.options) || !pty || !launch) return;
  await learnFirstPrompt(pane);
  const others = project.host.projects.panes().filter((other) => other !== pane);
  const id =
    agent.conversation &&
    (await project.host.worker
      .run('findConversation', {
        source: agent.conversation,
        programNames: agent.programNames,
        root: pty.pid,
        cwd: pane.cwd,
        env: launch.env,
        enteredAt: trackingOf(pane).enteredAt,
        hasRival: hasRival(pane, others),
        known: pane.conversation?.id,
        taken: others.flatMap((other) => [other.conversation?.id ?? '', chosenId(other) ?? '']),
      })
      .catch(log));
  const options = pane.isShell ? await typedOptions(pane, agent, pty.pid) : undefined;
  if (pane.pty !== pty || pane.agent?.name !== agent.name) return;
  const known = pane.conversation?.agent === agent.name ? pane.conversation : undefined;
  if (id && CONVERSATION_ID.test(id)) {
    trackingOf(pane).chosen = undefined;
    remember(pane, { agent: agent.name, id, options: options ?? known?.options });
  } else if (known && options) remember(pane, { ...known, options });
}

async function typedOptions({ project }: Pane, { programNames, options }: Agent, root: number) {
  if (!options) return undefined;
  const args = await project.host.worker.run('typedArguments', { programNames, options, root }).catch(log);
  return args ? argsToKeep(options, args)[0] : undefined;
}

/** Only the agent's own process shows which of a wrapper's words have become a prompt. */
async function learnFirstPrompt(pane: Pane): Promise<void> {
  const { agent, pty, program, project } = pane;
  if (!agent?.options || !pty || pane.isShell || program.firstPrompt || !isIndirect(commandOf(pane, agent), agent))
    return;
  const { programNames, options } = agent;
  const args = await project.host.worker.run('typedArguments', { programNames, options, root: pty.pid }).catch(log);
  if (!args) return;
  program.firstPrompt = firstPrompt(options, args);
  project.changed();
}

/** Whether the agent's arguments hold a first prompt, which begins the conversation without an Enter. */
function startsWithPrompt(pane: Pane): boolean {
  const { agent, launch } = pane;
  if (!agent?.options || !launch || pane.conversation || !chosenId(pane)) return false;
  const command = commandOf(pane, agent);
  const args = command.slice(namingWords(command, agent) || command.length);
  return firstPrompt(agent.options, args).length > 0 && args.every((arg) => launch.args.includes(arg));
}

function spokenTo(pane: Pane): void {
  const { agent, conversation, launch } = pane;
  if (!agent || !launch) return;
  const known = conversation?.agent === agent.name ? conversation : undefined;
  const id = chosenId(pane) ?? known?.id ?? null;
  trackingOf(pane).chosen = undefined;
  remember(pane, { agent: agent.name, id, options: known?.options });
}

function lookSoon(pane: Pane): void {
  const next = nextLookOf(pane);
  clearTimeout(next.timer);
  next.timer = setTimeout(() => void learnConversation(pane), RECORDED_WITHIN_MS);
}

function follow(pane: Pane): void {
  pane.on('input', (keys) => {
    const isEnter = keys.endsWith('\r') || keys.includes('\x1b[13u');
    if (!isEnter || !pane.agent || pane.revivesAgent || pane.state === 'waiting') return;
    trackingOf(pane).enteredAt = Date.now();
    spokenTo(pane);
    lookSoon(pane);
  });
  // An agent that the user has quit, back to the shell, is not brought back.
  let hosting: Pane['pty'];
  pane.on('evidence', () => {
    if (pane.isShell && hosting && hosting === pane.pty && !pane.agent) remember(pane, null);
    hosting = pane.monitor?.agent ? pane.pty : undefined;
  });
}

export function followConversations(host: Host): void {
  host.on('paneAdded', follow);
  host.on('paneState', (pane) => {
    if ((pane.state === 'working' || pane.state === 'idle') && startsWithPrompt(pane)) spokenTo(pane);
    if (pane.state === 'working') void learnFirstPrompt(pane);
    if (!pane.agent || (pane.state !== 'idle' && pane.state !== 'waiting')) return;
    void learnConversation(pane);
    lookSoon(pane);
  });
  host.hook('stopping', () => Promise.all(host.projects.panes().map(learnConversation)));
}
