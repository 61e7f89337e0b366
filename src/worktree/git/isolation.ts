// Whatever reads or writes a file's content runs in a git directory of its own, with a config that canopy writes from a
// list of allowed keys. So a program that the repository's config names cannot run, whenever it is added.
import { mkdirSync, mkdtempSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Git } from './runner.ts';
import type { Setting } from './settings.ts';

/** What decides how a file is stored, ignored or merged. None of these names a program. */
const CONTENT_KEYS = [
  /^core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|checkroundtripencoding|protect(hfs|ntfs))$/,
  /^core\.(excludesfile|attributesfile|bigfilethreshold|(loose)?compression|sharedrepository|sparsecheckout(cone)?)$/,
  /^(merge\.(renames|renamelimit|directoryrenames|renormalize|default)|merge\..*\.recursive)$/s,
  /^(diff\.(renames|renamelimit|algorithm)|filter\..*\.required|extensions\.objectformat)$/s,
];
/** Where Git LFS gets a file that is not on this machine. The user's own config is in force as it is. */
const LFS_KEYS = [
  /^lfs\.(url|pushurl|fetch(include|exclude)|skipdownloaderrors|.*\.access)$/s,
  /^(remote\..*\.(url|lfsurl)|remote\.lfsdefault|url\..*\.insteadof|http\..*)$/s,
  /^credential\.(.*\.)?(username|usehttppath)$/s,
];

/** A filter may keep its key in the git directory, or call a script in the checkout, so it is shown the real ones. */
const IN_REAL_CHECKOUT = `cd "$CANOPY_WORK_TREE" || exit
unset GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_WORK_TREE
export GIT_DIR="$CANOPY_GIT_DIR" GIT_NO_LAZY_FETCH=1 GIT_ALLOW_PROTOCOL=
`;

export function configText(settings: Setting[]): string {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const entry = ({ key, value }: Setting) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
    return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
  };
  return settings.map(entry).join('');
}

/** The repository's own folder of Git LFS objects. */
export const lfsFolder = (git: Git): string => resolve(git.directories.common, git.setting('lfs.storage') || 'lfs');

function allowedSettings(git: Git, lfs: string): Setting[] {
  const matches = (patterns: RegExp[], key: string) => patterns.some((pattern) => pattern.test(key));
  return [
    { key: 'core.repositoryformatversion', value: '1' },
    ...git.config.filter(
      ({ key, fromRepository }) => matches(CONTENT_KEYS, key) || (fromRepository && matches(LFS_KEYS, key)),
    ),
    // Git LFS would run programs that the real config names, so it stays in here.
    ...git.filters.map(({ key, value }) => ({
      key,
      value: value === '' || key.startsWith('filter.lfs.') ? value : IN_REAL_CHECKOUT + value,
    })),
    { key: 'lfs.storage', value: lfs },
  ];
}

/** Runs `use` with a git that has the checkout's files and objects, an empty index, and none of its refs. */
export async function isolated<T>(git: Git, use: (git: Git, directory: string) => Promise<T>): Promise<T> {
  const { own, common, store } = git.directories;
  const directory = mkdtempSync(join(tmpdir(), 'canopy-git-'));
  try {
    for (const folder of ['refs', 'objects/info', 'info', 'repository/objects'])
      mkdirSync(join(directory, folder), { recursive: true });
    const borrow = (from: string, name: string) => symlinkSync(join(from, name), join(directory, name));
    for (const name of ['info/exclude', 'info/attributes', 'shallow']) borrow(common, name);
    for (const name of ['info/sparse-checkout', ...readdirSync(own).filter((each) => each.startsWith('sharedindex.'))])
      borrow(own, name);

    // Git LFS looks for a file beside each alternate, and keeps new ones with the objects that are being written.
    symlinkSync(lfsFolder(git), join(directory, 'repository/lfs'));
    const alternates = [join(directory, 'repository/objects'), join(store, 'objects')];
    writeFileSync(join(directory, 'objects/info/alternates'), `${alternates.join('\n')}\n`);
    const { objects = join(common, 'objects') } = git;
    const lfs = { [join(common, 'objects')]: lfsFolder(git), [join(store, 'objects')]: join(store, 'lfs') }[objects];
    writeFileSync(join(directory, 'config'), configText(allowedSettings(git, lfs ?? join(directory, 'lfs'))));
    writeFileSync(join(directory, 'HEAD'), 'ref: refs/heads/none\n');

    const inside = git.withVariables({
      GIT_DIR: directory,
      GIT_WORK_TREE: git.path,
      GIT_OBJECT_DIRECTORY: objects,
      CANOPY_GIT_DIR: own,
      CANOPY_WORK_TREE: git.path,
    });
    return await use(inside, directory);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

/** Runs `use` with a git whose new objects are thrown away, for a repository in which canopy keeps no store. */
export const withoutKeeping = <T>(git: Git, use: (git: Git) => Promise<T>): Promise<T> =>
  isolated(git, (_, directory) =>
    use(git.withObjects(join(directory, 'repository/objects'), [join(git.directories.common, 'objects')])),
  );
