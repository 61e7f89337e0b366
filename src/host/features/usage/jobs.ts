// Reads a conversation's model and context from the files that its agent's `usage` field describes.
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { UsageSource } from '../../../agents/agent-config.ts';
import { agentProcesses, type RunningAgent, transcriptsIn } from '../../../panes/agent-files.ts';
import { placeIn } from '../../../panes/sandbox/places.ts';
import { UNKNOWN_USAGE, type Usage } from '../../../protocol/pane-info.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { fieldAt, recordsOf } from './records.ts';

const MAX_MODEL_LENGTH = 100;
const SHORT_ID_LENGTH = 8;

export interface Reading {
  path: string;
  /** Changes when the file does. */
  stamp: string;
  usage: Usage;
}

const countIn = (value: unknown) => (Number.isSafeInteger(value) && Number(value) >= 0 ? Number(value) : undefined);

/** Takes the model, and the tokens with their window, each from the newest record that has them. */
export async function usageIn(path: string, source: UsageSource, id: string): Promise<Usage> {
  const only = Object.entries(source.only ?? {});
  const reset = Object.entries(source.reset ?? {});
  const usage = { ...UNKNOWN_USAGE };
  let wantsTokens = source.tokens !== undefined;
  for await (const record of recordsOf(path, source, id)) {
    const field = (name: string | undefined) => (name === undefined ? undefined : fieldAt(record, name));
    if (reset.length > 0 && reset.every(([name, value]) => field(name) === value)) wantsTokens = false;
    if (only.some(([name, value]) => (field(name) ?? value) !== value)) continue;
    const counts = (source.tokens ?? []).flatMap((name) => countIn(field(name)) ?? []);
    const tokens = counts.reduce((sum, count) => sum + count, 0);
    // Agents record a request that has failed, or is under way, as one of no tokens.
    if (counts.length > 0 && tokens === 0) continue;
    const model = field(source.model);
    if (typeof model === 'string' && model) usage.model ??= visibleText(model.slice(0, MAX_MODEL_LENGTH));
    if (wantsTokens && tokens > 0) {
      const window = countIn(field(source.window));
      Object.assign(usage, {
        tokens,
        contextPercent: window ? Math.min(100, Math.round((100 * tokens) / window)) : null,
      });
      wantsTokens = false;
    }
    if (!wantsTokens && (usage.model !== null || source.model === undefined)) break;
  }
  return usage;
}

/** Returns undefined for what is no plain file, since opening a FIFO would never end. */
async function stampOf(path: string): Promise<string | undefined> {
  // SQLite writes to its log, and to the database itself only now and then.
  const [file, log] = await Promise.all([path, `${path}-wal`].map((each) => stat(each).catch(() => undefined)));
  return file?.isFile() ? [file.ino, file.size, file.mtimeMs, log?.size, log?.mtimeMs].join() : undefined;
}

async function findFile(
  { folder, file, file_variable }: UsageSource,
  id: string,
  agent: RunningAgent,
): Promise<string | undefined> {
  const { env } = await agentProcesses(agent);
  const place = placeIn(env.HOME ?? '', env, folder);
  const chosen = file_variable && env[file_variable];
  if (chosen) return resolve(place, chosen);
  const name = file.replaceAll('{id}', id).replaceAll('{short_id}', id.slice(0, SHORT_ID_LENGTH));
  return (await transcriptsIn(place, name))[0]?.path;
}

/** `last` is the previous reading of the same conversation. While its file is unchanged, nothing is read. */
export async function readUsage(request: {
  source: UsageSource;
  id: string;
  agent: RunningAgent;
  last: Reading | undefined;
}): Promise<Reading | undefined> {
  const { source, id, agent, last } = request;
  const path = last && (await stampOf(last.path)) ? last.path : await findFile(source, id, agent);
  const stamp = path && (await stampOf(path));
  if (!path || !stamp) return undefined;
  return stamp === last?.stamp ? last : { path, stamp, usage: await usageIn(path, source, id) };
}
