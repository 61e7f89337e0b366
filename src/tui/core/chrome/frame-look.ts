import type { PaneView, View } from '../../../protocol/view.ts';
import type { Tone } from '../../widgets/theme.ts';
import type { Border } from '../compositor/border.ts';
import { stateLook } from './states.ts';

export interface FrameLook {
  title: string;
  titleTone?: Tone | undefined;
  detail?: string;
  /** The status is at the right of the top edge, and the footer at the left of the bottom one. */
  status?: { text: string; tone: Tone; loud?: boolean } | undefined;
  footer?: { text: string; tone: Tone } | undefined;
  /** At the right of the bottom edge. Its hint is shown if there is room. */
  warning?: { text: string; hint: string } | undefined;
  tone: Tone;
  border: Border;
  focused: boolean;
}

/** Returns the pane's part in broadcast typing, if it has one. */
export function broadcastRole(pane: PaneView, { broadcast }: View): 'held out' | 'broadcast' | 'marked' | undefined {
  if (broadcast?.heldOut.includes(pane.id)) return 'held out';
  if (broadcast?.targets.includes(pane.id)) return 'broadcast';
  return pane.marked ? 'marked' : undefined;
}

/** The focus has the frame's colour and weight to itself. A pane's state shows only in the label at its top right. */
export function paneFrame(pane: PaneView, view: View, focused: boolean, cutOffHint = ''): FrameLook {
  const { mark, word, tone } = stateLook(pane);
  const role = broadcastRole(pane, view);
  return {
    title: [pane.name, pane.account && `@${pane.account}`].filter(Boolean).join(' '),
    titleTone: pane.colour ?? (focused ? 'focus' : undefined),
    detail: [pane.program !== pane.name && pane.program, pane.sandbox && 'sandbox'].filter(Boolean).join(' '),
    status: { text: `${mark} ${word}`, tone, loud: pane.state === 'waiting' },
    footer: role && {
      text: role === 'marked' ? '» marked' : `» ${role.toUpperCase()}`,
      tone: role === 'held out' ? 'warning' : 'broadcast',
    },
    warning: pane.dialog?.cutOff ? { text: 'dialog cut off', hint: cutOffHint } : undefined,
    tone: role === 'broadcast' ? 'broadcast' : (pane.colour ?? (focused ? 'focus' : 'border')),
    border: focused ? 'heavy' : role === 'broadcast' ? 'double' : 'light',
    focused,
  };
}
