import { readdir } from 'node:fs/promises';
import { type Answer, type NamedKind, plain, suggestFrom } from '../../commands/suggest.ts';
import { paths } from '../../store/paths.ts';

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
export async function suggest(words: string[]): Promise<Answer> {
  const [first, machine = '', ...rest] = words;
  if (first !== '--on' || words.length === 1) return suggestFrom(words, namesOf);
  // The names on another machine are not known here. bash gives `box:shop` as three words.
  if (rest.length > 0) return suggestFrom(rest[0] === ':' ? rest.slice(2) : rest, async () => []);
  const files = await readdir(paths.sshMachines).catch(() => []);
  const names = files.flatMap((file) => /^([\w.@-]+)\.json$/.exec(file)?.[1] ?? []);
  return plain(
    names.filter((name) => name.startsWith(machine)),
    'machine',
  );
}
