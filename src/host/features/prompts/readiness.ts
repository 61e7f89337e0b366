// Decides whether a prompt may be typed into a pane at this instant.
import { readFile } from 'node:fs/promises';
import type { Explanation } from '../../../detect/detector.ts';
import { Line } from '../../../detect/screen/line.ts';
import { NO_MEMORY } from '../../../detect/screen/memory.ts';
import { readScreen } from '../../../detect/screen/reading.ts';
import { LETTER_CHOICES, NESTED_PROMPT, YES_OR_NO } from '../../../detect/screen/wording.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { isSettingUp } from '../setup/index.ts';

export interface Obstacle {
  reason: string;
  /** The obstacle will pass by itself in a moment. */
  brief?: true;
}

/** A key may not have been echoed yet, and more may follow it. */
const KEYS_REST_MS = 600;
/** A program that is not known to be an agent must have stopped drawing. */
const STILL_MS = { shell: 150, program: 600 };
/** An agent that has not asked for bracketed pastes after this long is taken to be a version that never does. */
const PASTE_MODE_MS = 20_000;
const READ_SYSCALL: Partial<Record<string, number>> = { x64: 0, arm64: 63 };

const DIALOG: Obstacle = { reason: 'it shows a dialog' };
const STARTING: Obstacle = { reason: 'it is starting' };
const DRAFT: Obstacle = { reason: 'there is a draft in its input' };
const NO_PROMPT: Obstacle = { reason: 'it shows no input prompt' };

/** Whether the foreground program is blocked reading its input, as `cat` is. Only Linux tells. */
async function isReading({ monitor, pty }: Pane): Promise<boolean> {
  const pid = monitor?.explain().foreground?.pid ?? pty?.pid;
  const call = await readFile(`/proc/${pid}/syscall`, 'latin1').catch(() => '');
  return call.startsWith(`${READ_SYSCALL[process.arch]} 0x0 `);
}

/** Shells and plain commands have no input box, so other signs must do. */
function obstacleInProgram(pane: Pane, { state, msSince }: Explanation, reading: boolean): Obstacle | undefined {
  const screen = pane.emulator.screen();
  const { cursor, alternate } = screen;
  const { prompt, dialog, lines } = readScreen(screen, { rules: [] }, NO_MEMORY);
  if (dialog || prompt?.doubt) return DIALOG;
  if (prompt && (prompt.framed || !alternate)) return prompt.draft ? DRAFT : undefined;
  const row = screen.rows[cursor.y];
  if (alternate || !cursor.visible || !row) return NO_PROMPT;
  const line = Line.of(row);
  if (line.columns(cursor.x).split('  ')[0]) return DRAFT;
  if (state === 'idle' && NESTED_PROMPT.test(line.columns(0, cursor.x).padEnd(cursor.x))) return undefined;
  const above = lines.findLast(({ text }) => text)?.text ?? '';
  const asked = /[?:]$/.test(above) || YES_OR_NO.test(above) || LETTER_CHOICES.test(above);
  if (reading && cursor.x === 0 && !asked) return undefined;
  const typedSinceEnter =
    (msSince.key ?? Infinity) < Math.min(msSince.enter ?? Infinity, msSince.interrupt ?? Infinity);
  // Whatever the prompt looks like, a shell's line editor asks for bracketed pastes only while it reads a command.
  if (pane.isShell && state === 'idle' && pane.emulator.modes.bracketedPaste && cursor.x > 0)
    return typedSinceEnter ? DRAFT : undefined;
  return state === 'working' ? { reason: 'it is running a command' } : NO_PROMPT;
}

/** A woken shell counts as starting until it has resumed the agent that was typed into it. */
export function isStarting({ agent, emulator, since, state }: Pane): boolean {
  const deaf = agent?.pasteModeMeansReady && !emulator.modes.bracketedPaste;
  return state === 'starting' || Boolean(deaf && Date.now() - since < PASTE_MODE_MS);
}

function obstacleNow(pane: Pane, reading: boolean): Obstacle | undefined {
  const { monitor } = pane;
  if (!monitor) return { reason: `it is ${pane.state}` };
  if (isSettingUp(pane)) return { reason: 'its worktree is being set up' };
  if (pane.state === 'starting') return STARTING;
  const evidence = monitor.explain();
  const { state, input, dialog, msSince } = evidence;
  const agent = monitor.actsAsAgent;
  if (dialog || state === 'waiting') return DIALOG;
  // A working agent has an input box too, but may put a dialog in its place at any moment.
  if (state === 'starting') return STARTING;
  if (agent && state !== 'idle') return { reason: `it is ${state}` };
  if (isStarting(pane)) return STARTING;
  if (input === 'draft') return DRAFT;
  const missing = input === 'absent' && (agent ? NO_PROMPT : obstacleInProgram(pane, evidence, reading));
  if (missing) return missing;
  const within = (limitMs: number, ...agos: (number | null)[]) => agos.some((ms) => ms !== null && ms < limitMs);
  if (pane.input.held.isLocked() || within(KEYS_REST_MS, msSince.key, msSince.enter))
    return { reason: 'it was just typed into', brief: true };
  if (!agent && within(STILL_MS[input === 'empty' ? 'shell' : 'program'], msSince.newText))
    return { reason: 'it is still printing', brief: true };
  return undefined;
}

/** Whether the pane would take a prompt now, or within a moment. */
export function isNearlyReady(pane: Pane): boolean {
  const obstacle = obstacleNow(pane, false);
  return !obstacle || obstacle.brief === true || obstacle === STARTING;
}

/** The screen is read last, so that a caller who types at once acts on what it shows. */
export async function obstacleIn(pane: Pane): Promise<Obstacle | undefined> {
  return obstacleNow(pane, pane.pty !== undefined && !pane.monitor?.actsAsAgent && (await isReading(pane)));
}
