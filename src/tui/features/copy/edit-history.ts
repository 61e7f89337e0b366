import type { App } from '../../core/app.ts';
import { editText } from '../../core/terminal/editor.ts';

export async function editHistory(app: App, pane: string): Promise<void> {
  const { lines } = await app.host.request('pane.capture', { pane, history: true, ansi: false, join: true });
  await app.suspend(() => editText('history.txt', `${lines.join('\n')}\n`, lines.length));
}
