// The review commands that show the branch's commits, one at a time.
import type { BranchCommit } from '../../../../protocol/diff.ts';
import { UserError } from '../../../../store/errors.ts';
import { visibleText } from '../../../../terminal/visible-text.ts';
import { counted } from '../../../../text/words.ts';
import { pick } from '../../../widgets/picker.ts';
import type { ReviewScreen } from '../review-screen.ts';

async function commitsOf({ app, worktree, name, source: { base } }: ReviewScreen): Promise<BranchCommit[]> {
  const commits = await app.host.request('review.commits', { worktree, base });
  if (commits.length === 0) throw new UserError(`${name} has no commits that ${base} lacks.`);
  return commits;
}

/** Past either end of the list, it goes back to the scope that was left. */
async function show(screen: ReviewScreen, commits: BranchCommit[], index: number): Promise<void> {
  const commit = commits[index];
  if (!commit) return screen.show({});
  const { id, from, to, subject, isMerge } = commit;
  const label = visibleText(`${index + 1}/${commits.length} ${id.slice(0, 7)} ${subject}`);
  const whenEmpty = isMerge ? 'This merge has no changes of its own.' : 'This commit changes no files.';
  await screen.show({ range: { from, to, label, whenEmpty, commit: id } });
  screen.viewport.goToFile(0);
}

export async function pickCommit(screen: ReviewScreen): Promise<void> {
  const commits = await commitsOf(screen);
  const items = commits.map(({ id, subject, author, unpushed }, index) => ({
    label: visibleText(`${id.slice(0, 7)} ${subject}`),
    aside: [
      { text: ` ${visibleText(author)} `, tone: 'muted' as const },
      unpushed && { text: 'unpushed ', tone: 'warning' as const },
    ],
    choose: () => show(screen, commits, index),
  }));
  const whole = { label: 'all the changes', tone: 'muted', choose: () => screen.show({ scope: 'branch' }) } as const;
  pick(screen.app, {
    title: `${counted(commits.length, 'commit')} of ${screen.name}, oldest first`,
    items: [...items, whole],
  });
}

export async function stepCommit(screen: ReviewScreen, direction: 1 | -1): Promise<void> {
  const commits = await commitsOf(screen);
  const at = commits.findIndex(({ id }) => id === screen.source.query.range?.commit);
  await show(screen, commits, at >= 0 ? at + direction : direction > 0 ? 0 : commits.length - 1);
}
