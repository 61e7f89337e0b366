// canopy's own bare repository, inside the common git directory. It holds everything that canopy saves, so none of
// that is among the repository's refs or objects.

import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../store/errors.ts';
import { fromNewerCanopy } from '../../store/stored-file.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { configText } from '../git/isolation.ts';
import type { Git } from '../git/runner.ts';
import { ownerName } from './owner.ts';

const VERSION = 1;
const FOLDERS = ['refs', 'objects', 'objects/info', 'objects/pack', 'borrowed', 'borrowed/pack', 'scratch', 'changes'];

/** Git in the store itself, for its refs. It can read only what the store holds. */
export function inStore(git: Git): Git {
  const store = git.directories.store;
  return git.withObjects(join(store, 'objects'), []).withVariables({ GIT_DIR: store });
}

/** Git in the checkout, writing its objects to the store. */
export function writingToStore(git: Git): Git {
  const { common, store } = git.directories;
  return git.withObjects(join(store, 'objects'), [join(common, 'objects')]);
}

/** Does nothing if the file has this text already, so that it works on a full disk. */
export function setText(file: string, text: string): void {
  if (existsSync(file) && readFileSync(file, 'utf8') === text) return;
  const draft = `${file}.${ownerName(process.pid)}`;
  writeFileSync(draft, text);
  renameSync(draft, file);
}

/** Makes the store, or mends it. A repository that was handed over may bring one, so nothing in it is taken on trust. */
export function prepareStore(git: Git): void {
  const { common, store } = git.directories;
  const { mode } = statSync(join(common, 'objects'));
  for (const folder of [store, ...FOLDERS.map((name) => join(store, name))]) {
    const found = lstatSync(folder, { throwIfNoEntry: false });
    if (!found) mkdirSync(folder, { recursive: true, mode });
    else if (!found.isDirectory()) throw new UserError(`${visibleText(folder)} is not a folder. Move it away.`);
  }
  const config = join(store, 'config');
  const version = existsSync(config) ? /^\[canopy\]\n\tversion = "(\d+)"$/m.exec(readFileSync(config, 'utf8'))?.[1] : 0;
  if (Number(version) > VERSION) throw new UserError(fromNewerCanopy(visibleText(store)));
  const own = {
    'canopy.version': String(VERSION),
    'core.repositoryformatversion': '1',
    'core.bare': 'true',
    'core.logallrefupdates': 'false',
    'gc.auto': '0',
  };
  const shared = git.config.filter(({ key }) => ['extensions.objectformat', 'core.sharedrepository'].includes(key));
  setText(config, configText([...Object.entries(own).map(([key, value]) => ({ key, value })), ...shared]));
  rmSync(join(store, 'commondir'), { force: true });
  setText(join(store, 'HEAD'), 'ref: refs/heads/none\n');
}
