import { setTimeout as sleep } from 'node:timers/promises';

const KEY_GAP_MS = 150;

/**
 * Types `before`, `key` and `after`. Returns the time from `key` until `pane` is on screen and none of the panes that
 * were there remains.
 */
export async function timeSwitch(terminal, { before, key, after = [] }, pane, allPanes) {
  const leaving = allPanes.filter(({ shows }) => terminal.text.includes(shows));
  if (leaving.includes(pane)) throw new Error(`${pane.name} was on screen before the switch`);
  const typeSlowly = async (keys) => {
    for (const one of keys) {
      terminal.type(one);
      await terminal.settle(KEY_GAP_MS);
    }
  };
  await typeSlowly(before);
  const typedAt = terminal.type(key);
  await sleep(KEY_GAP_MS);
  const paintedAt = await terminal.until(
    `${pane.name} in place of the others`,
    (screen) => screen.includes(pane.shows) && !leaving.some(({ shows }) => screen.includes(shows)),
  );
  await typeSlowly(after);
  return paintedAt - typedAt;
}
