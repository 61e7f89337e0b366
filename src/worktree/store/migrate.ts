// canopy 0.1.0 kept what it saved in the repository, under `refs/canopy/`.
import { lookUp } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { hold, updateRefs } from './keep.ts';
import { inStore } from './store.ts';

const OLD = 'refs/canopy/';

async function refsIn(git: Git, prefix: string) {
  const listing = await git.text([
    'for-each-ref',
    '--sort=version:refname',
    '--format=%(objectname) %(refname) %(contents:subject)',
    prefix,
  ]);
  return Array.from(
    listing.matchAll(/^(\w+) (\S+\/)(\S+) (.*)$/gm),
    ([, id = '', folder = '', name = '', note = '']) => ({
      id,
      folder,
      name,
      head: /"head":"(\w+)"/.exec(note)?.[1] ?? '',
    }),
  );
}

/** Moves those refs to the store. They go only once it holds them, so running this again finishes what a kill cut short. */
export async function migrateRefs(git: Git): Promise<void> {
  const old = await refsIn(git, OLD);
  if (old.length === 0) return;
  const heads = await lookUp(
    git,
    old.map(({ head }) => head),
  );
  await hold(git, [...old.map(({ id }) => id), ...heads.flatMap((head) => head?.id ?? [])]);

  const held = await refsIn(inStore(git), 'refs/');
  const commands = old.flatMap(({ id, name: wish, ...ref }, index) => {
    const folder = `refs/${ref.folder.slice(OLD.length)}`;
    const neighbours = held.filter((each) => each.folder === folder);
    if (neighbours.some((each) => each.id === id)) return [];
    const isCheckpoint = folder.startsWith('refs/checkpoints/');
    // The name is taken if the older canopy has been used again since the last migration.
    const next = isCheckpoint ? String(Math.max(0, ...neighbours.map(({ name }) => Number(name) || 0)) + 1) : id;
    const name = neighbours.some((each) => each.name === wish) ? next : wish;
    held.push({ id, folder, name, head: '' });
    const head = isCheckpoint && heads[index]?.id;
    return [`create ${folder}${name} ${id}`, ...(head ? [`update ${folder}head-${name} ${head}`] : [])];
  });
  await updateRefs(git.withSetting('core.fsync', 'reference'), commands);
  const input = old.map(({ folder, name, id }) => `delete ${folder}${name} ${id}\n`).join('');
  await git.text(['update-ref', '--no-deref', '--stdin'], { input });
}
