import { BaseSequencer } from 'vitest/node';

/** Files that take long for their size, longest first. One that started last would leave the other cores idle. */
const LONG = [
  'handover/kills.slow',
  'popup/terminal-commands.slow',
  'store/changes.slow',
  'remote/flows.slow',
  'containment/limits.slow',
  'restore/reach.slow',
  'restore/conversations.slow',
  'worktree/hardening.slow',
  'merge/landing.slow',
  'merge/removal.slow',
  'machines/commands.slow',
  'cli/package.slow',
  'merge/merging',
  'restore/samples',
  'pull-requests/flow',
  'answer/answer',
];

const rank = ({ moduleId }) => {
  const index = LONG.findIndex((name) => moduleId.endsWith(`/${name}.test.js`));
  return index < 0 ? LONG.length : index;
};

/** On a fresh clone, vitest knows no durations and would go by the files' sizes alone. */
export class LongFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
