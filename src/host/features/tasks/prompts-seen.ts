// Notices each prompt that starts a turn, whether it was typed, pasted, queued or on the agent's command line.
import { z } from 'zod';
import type { Agent } from '../../../agents/agent.ts';
import type { Options } from '../../../agents/agent-config.ts';
import { parseArguments } from '../../../agents/options.ts';
import { Line } from '../../../detect/screen/line.ts';
import { pressesEnter } from '../../../detect/signals/keys.ts';
import { stateFor } from '../../core/feature-state.ts';
import { carriedFor } from '../../core/handover/carried-state.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { watch } from '../answer/index.ts';
import { commandOf, namingWords } from '../restore/index.ts';
import { keptPrompt } from './task-text.ts';

/** An Enter that no turn has followed in this long did not start one. */
const UPTAKE_MS = 15_000;
/** What agents show in place of a long paste. */
const PASTE_TOKEN = /\[paste/i;

/** Even a narrow input box shows this many of the last characters. */
const ECHOED_END = 8;

const seenIn = carriedFor(
  'prompts seen',
  z.object({
    /** The text that was last submitted, until a turn starts. */
    entered: z.object({ text: z.string(), at: z.number() }).optional(),
    /** Whether the running agent has been spoken to, or has had its command line read. */
    begun: z.boolean().optional(),
  }),
);

/** Set while the agent's command line is being read. */
const readingOf = stateFor((_: Pane): { done?: Promise<void> | undefined } => ({}));

const withoutSpaces = (text: string) => text.replace(/\s/g, '');

/**
 * The keys give the whole of a text that has scrolled or is shown as a token. The screen gives the result of keys
 * whose effect only the agent knows, such as arrows and completions.
 */
export function submittedText(typed: string, draft: string): string {
  if (typed && (PASTE_TOKEN.test(draft) || withoutSpaces(typed).includes(withoutSpaces(draft)))) return typed;
  return draft.replace(/\s+/g, ' ');
}

/** Returns the text of the first prompt in an agent's arguments, without its options and attachments. */
export function promptIn(options: Options, args: string[]): string {
  const texts = parseArguments(options, args).flatMap(({ name, words: [first = '', ...rest] }) => {
    if (name === '') return options.positional_prompt ? (first === '--' ? rest : [first]) : [];
    if (!options.prompt?.includes(name) || options.lists?.includes(name)) return [];
    return first === name ? rest : [first.slice(name.length).replace(/^=/, '')];
  });
  return texts.join(' ');
}

function isEchoed({ emulator }: Pane, typed: string): boolean {
  const shown = emulator.screen().rows.map((row) => Line.of(row).text);
  return withoutSpaces(shown.join('')).includes(withoutSpaces(typed).slice(-ECHOED_END));
}

/** A slash command that opens a menu is no prompt. */
const opensMenu = ({ state }: Pane, text: string) => state === 'waiting' && text.startsWith('/');

function announce(pane: Pane, text: string): void {
  const prompt = keptPrompt(text);
  if (prompt) pane.project.host.emit('prompted', pane, prompt);
}

/** A prompt on the command line came first, even if it takes longer to find. */
function announceTyped(pane: Pane, text: string): void {
  const { done } = readingOf(pane);
  if (done) void done.then(() => announce(pane, text));
  else announce(pane, text);
}

async function noteEnter(pane: Pane): Promise<void> {
  const { monitor, agent, isShell, revivesAgent } = pane;
  if (!monitor || revivesAgent || (isShell && !agent)) return;
  const { input, draft, dialog } = monitor.look();
  const isPrompt = agent ? input !== 'absent' || !dialog : input === 'draft';
  const text = submittedText(monitor.entered, draft);
  if (!isPrompt || !text.trim()) return;
  const seen = seenIn(pane);
  const { since } = pane;
  // The Enter may have come before the echo. Keys that are never shown may be a password, as for an agent's sudo.
  if (!draft && !isEchoed(pane, text) && !(await watch(() => pane.closed || isEchoed(pane, text)))) return;
  if (pane.monitor !== monitor || pane.closed) return;
  seen.begun = true;
  if (pane.since === since) seen.entered = { text, at: Date.now() };
  else if (!opensMenu(pane, text)) announceTyped(pane, text);
}

/** The process has the arguments however they reached it: from canopy, through a wrapper, or typed into a shell. */
async function readCommandLine(pane: Pane, agent: Agent): Promise<void> {
  const { pty, project } = pane;
  const { programNames, options } = agent;
  // An agent that is well into its conversation still has the arguments that it began with.
  if (!options || !pty || (pane.task !== null && pane.conversation?.id)) return;
  const running = await project.host.worker.run('typedArguments', { programNames, options, root: pty.pid });
  // Some agents overwrite their arguments with a title, and some systems do not show them.
  const command = pane.isShell || pane.task !== null ? [] : commandOf(pane, agent);
  const given = command.slice(namingWords(command, agent) || command.length);
  const text = promptIn(options, running?.length ? running : given);
  if (pane.pty === pty) announce(pane, text);
}

export function followPrompts(host: Host): void {
  host.on('paneAdded', (pane) => pane.on('input', (keys) => pressesEnter(keys) && noteEnter(pane).catch(log)));
  host.on('paneState', (pane) => {
    const { state, agent } = pane;
    const seen = seenIn(pane);
    const { entered } = seen;
    if (state === 'starting' || state === 'exited' || state === 'asleep') {
      Object.assign(seen, { entered: undefined, begun: false });
    } else if (entered && state !== 'idle') {
      seen.entered = undefined;
      if (!opensMenu(pane, entered.text) && Date.now() - entered.at < UPTAKE_MS) announceTyped(pane, entered.text);
    } else if (agent && !seen.begun) {
      seen.begun = true;
      const reading = readingOf(pane);
      reading.done = readCommandLine(pane, agent)
        .catch(log)
        .finally(() => {
          reading.done = undefined;
        });
    }
  });
}
