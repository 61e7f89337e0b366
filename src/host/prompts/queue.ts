import type { Pane } from '../panes/pane.ts';
import { until } from '../panes/until.ts';

/** Resolves once the prompt is in the pane's queue. It is delivered when the pane shows an empty input prompt. */
export async function queuePrompt(pane: Pane, text: string): Promise<void> {
  const shows = (input: string) => until(pane, () => pane.monitor?.look().input === input);
  void (async () => {
    if (!(await shows('empty'))) return;
    pane.send({ type: 'paste', text });
    if (await shows('draft')) pane.send({ type: 'key', key: 'Enter', mods: 0 });
  })();
}
