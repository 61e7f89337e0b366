import { Box } from 'ink';
import type { Rect } from '../../../layout/rect.ts';
import { Label } from '../../widgets/label.tsx';
import type { App } from '../app.ts';
import type { Canvas } from '../compositor/canvas.ts';
import type { Hint } from '../widget.ts';

export const starterKeys = ({ keymap }: App): Hint[] =>
  keymap.hints({ 'new-agent': 'start an agent', 'new-tab': 'open a shell', detach: 'detach', help: 'all keys' }, true);

export function Tips({ tips }: { tips: Hint[] }) {
  return (
    <Box flexDirection="column" paddingLeft={1}>
      <Label text="Start here" bold />
      {tips.map(([keys, does]) => (
        <Box key={does} columnGap={2}>
          <Label text={keys} tone="accent" bold />
          <Label text={does} yields="truncate-end" />
        </Box>
      ))}
    </Box>
  );
}

function Welcome({ tips }: { tips: Hint[] }) {
  return (
    <Box flexDirection="column" alignItems="center" rowGap={1}>
      <Label text="canopy" tone="good" bold />
      <Label text="No pane is open in this project." tone="muted" yields="wrap" />
      <Tips tips={tips} />
    </Box>
  );
}

export function drawWelcome(app: App, canvas: Canvas, area: Rect): void {
  const parked =
    app.view.worktrees.length > 0 ? app.keymap.hints({ sidebar: 'reopen or review a worktree' }, true) : [];
  const top = Math.max(0, Math.floor(area.rows / 2) - 6);
  canvas.ink({ ...area, y: area.y + top, rows: area.rows - top }, Welcome, { tips: [...parked, ...starterKeys(app)] });
}
