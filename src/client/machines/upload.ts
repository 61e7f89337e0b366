import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { MAX_PROMPT_BYTES, TOO_LARGE } from '../../protocol/prompts.ts';
import { messageOf, UserError } from '../../store/errors.ts';
import type { HostClient } from '../host-client.ts';

/** Copies a file of this machine to where a pane can read it, and resolves to its path there. Only the user may name it. */
export async function uploadFile(host: HostClient, pane: string, path: string): Promise<string> {
  const unreadable = (error: unknown): never => {
    throw new UserError(`Cannot read ${path} (${messageOf(error)}). Nothing was sent.`);
  };
  const found = await stat(path).catch(unreadable);
  if (!found.isFile()) unreadable('it is not a file');
  if (found.size > MAX_PROMPT_BYTES) throw new UserError(TOO_LARGE);
  const bytes = await readFile(path).catch(unreadable);
  return host.request('pane.upload', { pane, file: { name: basename(path), base64: bytes.toString('base64') } });
}
