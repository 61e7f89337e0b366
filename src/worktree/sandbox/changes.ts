// Tells without running git whether either side of a sandbox may have changed.
import { existsSync, type FSWatcher, lstatSync, readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { gitDirectories } from '../git/directories.ts';
import { sandboxFolder } from './folder.ts';

const MOST_FOLDERS = 300;
const GATHER_MS = 30;
const FILES = /^(HEAD|index(\.lock)?|packed-refs|(MERGE|CHERRY_PICK|REVERT)_HEAD|rebase-(merge|apply)|tables\.list)$/;

function entriesIn(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Level by level, so that it is the deepest folders that the cap leaves out. */
function foldersUnder(top: string): string[] {
  const folders = [top];
  for (const folder of folders) {
    for (const entry of entriesIn(folder))
      if (entry.isDirectory() && folders.length < MOST_FOLDERS) folders.push(join(folder, entry.name));
  }
  return folders;
}

/** The git directories of submodules, at any depth. A submodule's name may have slashes. */
const modulesIn = (folder: string): string[] =>
  entriesIn(folder).flatMap((entry) => {
    if (!entry.isDirectory()) return [];
    const path = join(folder, entry.name);
    return existsSync(join(path, 'HEAD')) ? [path, ...modulesIn(join(path, 'modules'))] : modulesIn(path);
  });

function places(checkout: string) {
  const { own, common } = gitDirectories(checkout);
  const { git } = sandboxFolder(own);
  return {
    withFiles: [
      ...[own, git, common].flatMap((folder) => [folder, join(folder, 'reftable')]),
      ...modulesIn(join(own, 'modules')),
    ],
    withRefs: [git, common].flatMap((folder) => foldersUnder(join(folder, 'refs'))),
    /** The main checkout's own files are no concern of a worktree's. `git submodule deinit` changes only the config. */
    matters: (folder: string, name: string) =>
      folder === common ? /^(packed-refs|config)$/.test(name) : FILES.test(name),
  };
}

export function versionOf(path: string): string {
  try {
    const { ino, ctimeNs } = lstatSync(path, { bigint: true });
    return `${path} ${ino} ${ctimeNs}`;
  } catch {
    return '';
  }
}

/** Git replaces each of these files by a rename, so the text differs after any change. */
export function stampOf(checkout: string, branch: string): string {
  const { own, common } = gitDirectories(checkout);
  const { withFiles, withRefs, matters } = places(checkout);
  const files = withFiles.flatMap((folder) =>
    entriesIn(folder).flatMap(({ name }) => (matters(folder, name) ? join(folder, name) : [])),
  );
  const tips = [sandboxFolder(own).git, common].map((folder) => join(folder, branch));
  return [...files, ...withRefs, ...tips].map(versionOf).join('\n');
}

/** Calls back at once, and after each burst of changes. Returns how to stop. */
export function watchSandbox(checkout: string, onChange: () => void): () => void {
  let watchers: FSWatcher[] = [];
  let timer: NodeJS.Timeout | undefined;
  const close = () => {
    for (const watcher of watchers) watcher.close();
  };
  const open = (folder: string, matters: (name: string) => boolean): FSWatcher[] => {
    const noticed = (_: unknown, name: string | null) => {
      if (name === null || matters(name)) timer ??= setTimeout(look, GATHER_MS);
    };
    try {
      return [watch(folder, noticed).on('error', () => {})];
    } catch {
      return [];
    }
  };
  function look(): void {
    timer = undefined;
    try {
      const { withFiles, withRefs, matters } = places(checkout);
      const opened = [
        ...withFiles.flatMap((folder) => open(folder, (name) => matters(folder, name))),
        ...withRefs.flatMap((folder) => open(folder, (name) => !name.endsWith('.lock'))),
      ];
      close();
      watchers = opened;
    } catch {
      // The worktree has gone, which its scan reports.
      return;
    }
    onChange();
  }
  look();
  return () => {
    clearTimeout(timer);
    close();
  };
}
