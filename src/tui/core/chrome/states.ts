import { isServing, type ShownState, shownState } from '../../../protocol/pane-info.ts';
import type { PaneSummary } from '../../../protocol/view.ts';
import type { Tone } from '../../widgets/theme.ts';

/** A state always has a shape and a word besides its colour. */
interface StateLook {
  mark: string;
  word: string;
  tone: Tone;
}

const LOOKS: Record<ShownState, [string, Tone]> = {
  starting: ['◌', 'muted'],
  working: ['●', 'busy'],
  waiting: ['◆', 'warning'],
  done: ['✓', 'good'],
  idle: ['○', 'plain'],
  asleep: ['z', 'muted'],
  exited: ['■', 'muted'],
};

/** A worktree that has no pane is parked. */
export function stateLook(pane: PaneSummary | undefined): StateLook {
  if (!pane) return { mark: '◇', word: 'parked', tone: 'muted' };
  const state = shownState(pane);
  const [mark, tone] = LOOKS[state];
  if (state === 'exited' && pane.exitCode) return { mark: '✗', word: `exited ${pane.exitCode}`, tone: 'bad' };
  if (isServing(pane)) return { mark: '▸', word: 'running', tone: 'plain' };
  return { mark, word: state, tone };
}

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

/** Formats a duration as `42s`, `7m` or `3h`, and says how long that text stays true. */
export function elapsed(ms: number): { text: string; holdsMs: number } {
  const [unit, length] = UNITS.find(([, size]) => ms >= size) ?? UNITS[3];
  return { text: `${Math.floor(Math.max(0, ms) / length)}${unit}`, holdsMs: length - (ms % length) };
}
