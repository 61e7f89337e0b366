import { type Answer, type NamedKind, plain, suggestFrom } from '../../commands/suggest.ts';

async function namesOf(kind: NamedKind, given: string[]): Promise<Answer> {
  if (kind === 'account') return plain(await (await import('../../panes/accounts/accounts.ts')).accountNames());
  // Reading names loads the schemas, which takes time that the name of a command or an option does not need.
  const names = await import('./names.ts');
  if (kind === 'removedWorktree') return names.removedNames();
  if (kind === 'checkpoint') return names.checkpointIds(given[0]);
  if (kind === 'agent') return names.agentNames();
  return kind === 'tab' ? [] : names.savedNames(kind === 'pane' ? 'panes' : 'worktrees');
}

/** `words` follow `canopy`. The last is the one being typed, and may be empty. */
export const suggest = (words: string[]): Promise<Answer> => suggestFrom(words, namesOf);
