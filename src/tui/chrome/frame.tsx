import { Box } from 'ink';
import type { Rect } from '../../layout/rect.ts';
import type { PaneView, View } from '../../protocol/view.ts';
import type { Border, Canvas } from '../compositor/canvas.ts';
import { widthOf } from '../compositor/text.ts';
import { Label } from './label.tsx';
import { stateLook } from './states.ts';
import { styleOf, type Tone } from './theme.ts';

export interface FrameLook {
  title: string;
  titleTone?: Tone | undefined;
  detail?: string;
  /** At the right of the top edge, and at the left of the bottom one. */
  status?: { text: string; tone: Tone; loud?: boolean } | undefined;
  footer?: { text: string; tone: Tone } | undefined;
  tone: Tone;
  border: Border;
  focused: boolean;
}

function Title({ title, detail, tone, focused }: { title: string; detail: string; tone: Tone; focused: boolean }) {
  return (
    <Box>
      <Label text={` ${title} `} tone={tone} bold inverse={focused} yields="truncate-end" />
      {detail !== '' && <Label text={`${focused ? ' ' : ''}${detail}`} tone="muted" />}
    </Box>
  );
}

export function drawFrame(canvas: Canvas, rect: Rect, look: FrameLook): void {
  const { title, detail = '', status, footer, focused } = look;
  canvas.border(rect, styleOf(look.tone), look.border);
  let room = rect.cols - 4;
  if (status) {
    // In a narrow tile the mark alone, which is the first character, has to do.
    const fits = widthOf(status.text) + 3 + Math.min(widthOf(title) + 2, 12) <= room;
    const text = ` ${fits ? status.text : status.text[0]} `;
    const style = styleOf(status.tone, { bold: status.loud, inverse: status.loud });
    room -= canvas.text(rect.x + 2 + room - widthOf(text), rect.y, room, text, style) + 1;
  }
  const shownDetail = detail && widthOf(title) + widthOf(detail) + 4 <= room ? `${detail} ` : '';
  const tone = look.titleTone ?? 'plain';
  canvas.ink({ x: rect.x + 2, y: rect.y, cols: room, rows: 1 }, Title, { title, detail: shownDetail, tone, focused });
  if (footer) {
    const style = styleOf(footer.tone, { bold: true, inverse: true });
    canvas.text(rect.x + 2, rect.y + rect.rows - 1, rect.cols - 4, ` ${footer.text} `, style);
  }
}

/** How a pane stands towards broadcast typing. */
export function broadcastRole(pane: PaneView, { broadcast }: View): 'held out' | 'broadcast' | 'marked' | undefined {
  if (broadcast?.heldOut.includes(pane.id)) return 'held out';
  if (broadcast?.targets.includes(pane.id)) return 'broadcast';
  return pane.marked ? 'marked' : undefined;
}

export function paneFrame(pane: PaneView, view: View, focused: boolean): FrameLook {
  const { mark, word, tone } = stateLook(pane);
  const role = broadcastRole(pane, view);
  const quiet = tone === 'plain' || tone === 'muted';
  return {
    title: [pane.name, pane.account && `@${pane.account}`].filter(Boolean).join(' '),
    titleTone: pane.colour ?? undefined,
    detail: [pane.program !== pane.name && pane.program, pane.sandbox && 'sandbox'].filter(Boolean).join(' '),
    status: { text: `${mark} ${word}`, tone, loud: pane.state === 'waiting' },
    footer: role && {
      text: role === 'marked' ? '» marked' : `» ${role.toUpperCase()}`,
      tone: role === 'held out' ? 'warning' : 'broadcast',
    },
    tone: role === 'broadcast' ? 'broadcast' : quiet ? (pane.colour ?? (focused ? 'plain' : 'muted')) : tone,
    border: role === 'broadcast' ? 'double' : focused ? 'heavy' : 'light',
    focused,
  };
}
