import { BaseSequencer } from 'vitest/node';

/** Files that take long for their size, longest first. One that started last would leave the other cores idle. */
const LONG = [
  'containment/limits',
  'store/changes',
  'prompts/late-dialogs',
  'merge/removal',
  'merge/landing',
  'merge/merging',
  'merge/rewind',
  'merge/forecast',
  'restore/reach',
  'restore/conversations',
  'worktree/hardening',
  'terminal/differential',
  'prompts/diagnosis',
  'resources/freshness',
  'cli/lifetime',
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
