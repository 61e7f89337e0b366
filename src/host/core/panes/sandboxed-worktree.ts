// What a worktree remembers of its sandboxes. The code that they wrote stays after their panes are closed.
import { Refusal } from '../../../store/refusal.ts';
import type { Worktree } from '../projects/worktree.ts';

export const isSandboxed = ({ program }: Worktree): boolean =>
  program.sandbox === true || program.sandboxBranch !== undefined;

/** The branch that it was on before its first sandbox. Never its HEAD after that, which a sandbox can point anywhere. */
export async function committableBranch(worktree: Worktree): Promise<string> {
  const { program, name } = worktree;
  if (program.sandboxBranch !== undefined) return program.sandboxBranch;
  // One that was not made for a sandbox may have been switched since it was last looked at.
  if (!program.sandbox) await worktree.refresh();
  if (worktree.branch !== null) return worktree.branch;
  throw new Refusal(`A sandbox commits on one branch, and ${name} is on none. Run "git switch -c NAME/work" there.`);
}

export async function rememberSandbox(worktree: Worktree, branch: string): Promise<void> {
  const { program, project } = worktree;
  if (program.sandboxBranch !== undefined) return;
  program.sandboxBranch = branch;
  // A set-up that has yet to succeed would otherwise run the sandbox's code unconfined.
  if (worktree.pendingSetup === 'fresh') worktree.pendingSetup = 'touched';
  await project.save();
}
