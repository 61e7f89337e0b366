// Finds which conversation an agent is in, from the files that its `conversation` field describes.
// This runs in the worker. Nothing is written, and no hook is installed.
import { basename, dirname, join } from 'node:path';
import type { ConversationSource } from '../../../agents/agent-config.ts';
import { compilePattern, withTimeLimit } from '../../../agents/patterns.ts';
import { agentProcesses, expand, newestFirst, transcriptsIn } from '../../../panes/agent-files.ts';
import type { Environment } from '../../../panes/environment.ts';
import { directoryOf, identityOf, openFiles, readPart } from '../../../panes/processes/process-facts.ts';
import { placeIn } from '../../../panes/sandbox/places.ts';
import { EARLY_MS, followsEnter } from './prompt-time.ts';

interface Search {
  cwd: string;
  env: Environment;
  /** When the agent was last sent Enter. */
  enteredAt: number | undefined;
  /** Another pane in this directory was sent Enter at about that time. */
  hasRival: boolean;
  /** The conversation that the pane was last known to be in. */
  known: string | null | undefined;
  /** Other panes' conversations. */
  taken: string[];
}

type Finder<From> = (
  source: Extract<ConversationSource, { from: From }>,
  search: Search & { pids: number[]; everyPid: number[] },
) => Promise<string | undefined>;

const HEAD_BYTES = 4096;
const TAIL_BYTES = 1024 * 1024;
const MAX_SEARCH_MS = 2000;

const matches = (pattern: string | undefined, text: string): RegExpExecArray[] => {
  if (pattern === undefined) return [];
  const compiled = compilePattern(pattern);
  return withTimeLimit(MAX_SEARCH_MS, () => [...text.matchAll(new RegExp(compiled, `${compiled.flags}g`))]);
};

/** What the pattern's first group holds at each match. */
const captures = (pattern: string | undefined, text: string) => matches(pattern, text).map(([, group]) => group);

/** The agent keeps a record for each of its processes. */
const byPidFile: Finder<'pid-file'> = async (source, { pids, everyPid, env }) => {
  const folder = placeIn(env.HOME ?? '', env, source.folder);
  // An agent may hand over to a child that goes by another name.
  for (const pid of new Set([...pids, ...everyPid])) {
    const { ownPid, started } = await identityOf(pid);
    // Process ids repeat from one sandbox to the next, so each keeps these records to itself.
    const root = ownPid === `${pid}` ? '' : `/proc/${pid}/root`;
    const record = await readPart(join(root, folder, source.file.replaceAll('{pid}', ownPid)), HEAD_BYTES);
    const [id] = captures(source.id, record);
    // A record may be left from an earlier process that had the same id.
    if (!id || (started && (captures(source.started, record)[0] ?? started) !== started)) continue;
    if (!source.transcript) return id;
    return (await transcriptsIn(folder, source.transcript.replaceAll('{id}', id))).length > 0 ? id : undefined;
  }
  return undefined;
};

/** The agent holds a file open for each conversation that it has been in. The last one written is the current one. */
const byOpenFile: Finder<'open-file'> = async (source, { pids }) => {
  const transcripts = (await openFiles(pids)).flatMap(({ path }) => {
    const [id] = captures(source.path, path);
    return id ? [{ id, path: source.transcript ? join(dirname(path), source.transcript) : path }] : [];
  });
  for (const { id, path } of await newestFirst(transcripts))
    if (!source.ignore || matches(source.ignore, await readPart(path, HEAD_BYTES)).length === 0) return id;
  return undefined;
};

/** All instances append to one log. The line that ends at this process's offset is its own, and names its run. */
const bySharedLog: Finder<'shared-log'> = async (source, { pids }) => {
  const logs = (await openFiles(pids)).filter(({ path }) => matches(source.path, path).length > 0);
  if (!logs[0]) return undefined;
  const offset = Math.max(...(await Promise.all(logs.map((log) => log.offset()))));
  const text = `${await readPart(logs[0].path, TAIL_BYTES, offset)}\n`;
  const runs = matches(source.run, text);
  const ownLines = runs
    .filter(([, run]) => run === runs.at(-1)?.[1])
    .map(({ index }) => text.slice(text.lastIndexOf('\n', index) + 1, text.indexOf('\n', index)))
    .join('\n');
  const ignored = captures(source.ignore, ownLines);
  return captures(source.id, ownLines).findLast((id) => !ignored.includes(id));
};

/** Whether a file holds the directory's path: alone, or where the pattern finds it, perhaps as a JSON string. */
async function namesDirectory(file: string, pattern: string | undefined, directory: string): Promise<boolean> {
  const head = await readPart(file, HEAD_BYTES);
  const [named] = pattern === undefined ? [head.trim()] : captures(pattern, head);
  return named === directory || `"${named}"` === JSON.stringify(directory);
}

/**
 * Finds the one conversation here that took a prompt as Enter was pressed. If several did, as after a broadcast, the
 * process that a record names decides. That alone would not do, since it may be a daemon or an earlier run.
 */
const byPromptTime: Finder<'prompt-time'> = async (
  source,
  { cwd, env, enteredAt, hasRival, known, taken, everyPid },
) => {
  if (enteredAt === undefined) return undefined;
  const prompted = new Map<string, string | undefined>();
  for (const folder of await expand(placeIn(env.HOME ?? '', env, source.folder), source.projects ?? '*')) {
    const projectFile = source.project_file && join(folder, source.project_file.replaceAll('{name}', basename(folder)));
    if (projectFile && !(await namesDirectory(projectFile, source.cwd, cwd))) continue;
    for (const { path, writtenAt, size } of await transcriptsIn(folder, source.transcript)) {
      if (writtenAt < enteredAt - EARLY_MS) break;
      if (!projectFile && !(await namesDirectory(path, source.cwd, cwd))) continue;
      const [id] = captures(source.id, await readPart(path, HEAD_BYTES));
      const times = captures(source.time, await readPart(path, TAIL_BYTES, size));
      const isPrompted = times.some((time = '') => followsEnter(Number(time) || Date.parse(time), enteredAt));
      if (!id || taken.includes(id) || !isPrompted) continue;
      prompted.set(id, source.pid && captures(source.pid, await readPart(projectFile || path, HEAD_BYTES))[0]);
    }
  }
  const ids = [...prompted.keys()];
  if (ids.length < 2 && !hasRival) return ids[0];
  const ownPids = await Promise.all(everyPid.map(async (pid) => (await identityOf(pid)).ownPid));
  const own = ids.filter((id) => ownPids.some((pid) => pid === prompted.get(id)));
  return own.length === 1 ? own[0] : ids.find((id) => id === known);
};

/** Returns the conversation of the agent that runs under the process `root` by one of `programNames`. */
export async function findConversation(
  request: Search & { source: ConversationSource; programNames: string[]; root: number },
) {
  const { source } = request;
  const { first, ...processes } = await agentProcesses(request);
  const search = { ...request, ...processes, cwd: (await directoryOf(first)) ?? request.cwd };
  if (source.from === 'pid-file') return byPidFile(source, search);
  if (source.from === 'open-file') return byOpenFile(source, search);
  return source.from === 'shared-log' ? bySharedLog(source, search) : byPromptTime(source, search);
}
