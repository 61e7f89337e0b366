import { visibleText } from '../../protocol/visible-text.ts';
import { Refusal } from '../../store/refusal.ts';
import { lookUp, objectId } from '../git/objects.ts';
import { Git, type InProject } from '../git/runner.ts';

/** One ref for each name. Escaping keeps any name valid, and `a` from standing in the way of `a/b`. */
function folderOf(name: string): string {
  const escaped = (character: string) => `%${Buffer.from(character).toString('hex')}`;
  const parts = name.split('/').map((part) => part.replace(/[^\p{L}\p{N}_-]/gu, escaped));
  if (parts.includes('')) throw new Refusal(`"${visibleText(name)}" cannot name kept objects: it has an empty part.`);
  return `refs/canopy/${parts.join('/')}/`;
}

/** Shields these trees and blobs from `git gc`, in place of what the name held before. A name may have `/` in it. */
export async function keepObjects(request: InProject & { name: string; objects: string[] }): Promise<void> {
  await keep(await Git.open({ ...request, path: request.root }), request.name, request.objects);
}

export async function keep(git: Git, name: string, objects: string[]): Promise<void> {
  const ref = `${folderOf(name)}@kept`;
  // What cannot be found, such as a submodule's commit, cannot be kept.
  const found = await lookUp(git, [...new Set(objects)].map(objectId));
  const entries = found.flatMap((object) => {
    if (object?.type === 'tree') return `040000 tree ${object.id}\t${object.id}\n`;
    return object?.type === 'blob' ? `100644 blob ${object.id}\t${object.id}\n` : [];
  });
  // A ref to a tree, unlike one to a commit, stays out of `git log --all`.
  await git.text(['update-ref', ref, await git.text(['mktree'], { input: entries.join('') })]);
}

/** Lets go of what this name holds, and of all names below it. */
export async function dropObjects(request: InProject & { name: string }): Promise<void> {
  const git = await Git.open({ ...request, path: request.root });
  const commands = await git.text(['for-each-ref', '--format=delete %(refname)', folderOf(request.name)]);
  if (commands !== '') await git.text(['update-ref', '--no-deref', '--stdin'], { input: `${commands}\n` });
}
