import { shownState } from '../../../protocol/pane-info.ts';
import type { AttachedClient } from '../../core/clients/attached-client.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';

/** The panes that repeated presses of the key have visited. They are skipped, so that one cannot hide the rest. */
const roundOf = stateFor((_: AttachedClient) => ({ panes: [] as Pane[], at: 0 }));

/** Returns the panes that are waiting, longest first, and then those that are done. */
export function inbox(host: Host): Pane[] {
  const oldestFirst = host.projects.panes().sort((a, b) => a.since - b.since);
  return ['waiting', 'done'].flatMap((state) => oldestFirst.filter((pane) => shownState(pane) === state));
}

export function attend(attached: AttachedClient): boolean {
  const { focused } = attached;
  const others = inbox(attached.project.host).filter((pane) => pane !== focused);
  const last = roundOf(attached);
  // Typing ends the run: after an answer, the longest wait is next again.
  const round = last.at > attached.typedAt ? last.panes : [];
  const passed = (round.at(-1) === focused ? round : focused ? [focused] : []).filter(
    ({ state }) => state === 'waiting',
  );
  const fresh = others.find((pane) => !passed.includes(pane));
  const next = fresh ?? others[0];
  if (!next) return false;
  last.panes = [...(fresh ? passed : []), next];
  last.at = performance.now();
  attached.focus(next.surface, next.project);
  return true;
}
