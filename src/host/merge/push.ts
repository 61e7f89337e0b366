import type { Pushed } from '../../protocol/merging.ts';
import type { Operation } from './operation.ts';
import { report } from './subject.ts';

export async function push(operation: Operation, wish: string | undefined): Promise<Pushed> {
  const { worktree, warnings } = operation;
  const { errand, remote, branch, uncommitted, hookUntrusted } = await operation.git('planPush', { remote: wish });
  if (hookUntrusted) operation.untrustedHook('pre-push');
  await operation.run(errand, `Git could not push ${branch} to ${remote}.`);
  if (uncommitted) warnings.push(`${worktree.name} also has uncommitted work, which was not pushed.`);
  report(worktree, { kind: 'push', text: `${branch} to ${remote}` });
  return { remote, branch, warnings };
}
