// Checks canopy's own files, and its host.
import { existsSync } from 'node:fs';
import { access, constants, stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { version } from '../../../package.json';
import { findHost } from '../../client/connect.ts';
import { checkKeys } from '../../commands/check-keys.ts';
import { PROTOCOL } from '../../protocol/wire.ts';
import type { Config } from '../../store/config-schema.ts';
import { messageOf } from '../../store/errors.ts';
import { paths } from '../../store/paths.ts';
import { byteSize } from '../../text/words.ts';
import type { Finding } from './system.ts';

const LITTLE_DISK = 100 * 2 ** 20;

export async function checkConfig(config: Config, warnings: string[]): Promise<Finding[]> {
  const check = 'config';
  const all = [...warnings, ...(await checkKeys(config)).keyWarnings];
  if (all.length > 0) return all.map((detail) => ({ check, status: 'warning', detail }));
  return [
    {
      check,
      status: 'ok',
      detail: existsSync(paths.config) ? paths.config : `the defaults; there is no ${paths.config}`,
    },
  ];
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

export async function checkState(): Promise<Finding> {
  const check = 'state';
  const folder = nearestExisting(paths.state);
  const made = folder === paths.state;
  try {
    const facts = await stat(folder);
    if (!facts.isDirectory()) throw new Error(`${folder} is not a folder`);
    if (made && facts.uid !== process.getuid?.()) throw new Error('it belongs to another user');
    await access(folder, constants.W_OK | constants.X_OK);
    if (made && facts.mode & 0o077)
      return { check, status: 'warning', detail: `other users may open ${folder}`, remedy: 'Give it mode 700.' };
    const { bavail, bsize } = await statfs(folder);
    const detail = `${paths.state}${made ? '' : ' (not made yet)'}, ${byteSize(bavail * bsize)} free`;
    if (bavail * bsize >= LITTLE_DISK) return { check, status: 'ok', detail };
    return { check, status: 'warning', detail, remedy: 'Make room, or panes and their history will not be saved.' };
  } catch (error) {
    const remedy = 'Set CANOPY_HOME to a folder that you can write.';
    return { check, status: 'problem', detail: `cannot use ${paths.state}: ${messageOf(error)}`, remedy };
  }
}

export async function checkHost(): Promise<Finding> {
  const check = 'socket';
  try {
    const found = await findHost();
    found?.host.close();
    if (!found) return { check, status: 'ok', detail: 'no host is running; the next command starts one' };
    const { greeting } = found;
    const detail = `host ${greeting.version}, process ${greeting.pid}, answers at ${paths.socket}`;
    if (greeting.protocol === PROTOCOL && greeting.version === version) return { check, status: 'ok', detail };
    return {
      check,
      status: 'warning',
      detail,
      remedy: `This is canopy ${version}. Run "canopy restart-host".`,
    };
  } catch (error) {
    return { check, status: 'problem', detail: messageOf(error) };
  }
}
