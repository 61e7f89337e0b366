// How each built-in agent gives away which conversation it is in. Nothing is written, and no hook is installed.
import { basename, dirname, join } from 'node:path';
import { type Clues, newestFirst, pathsIn, readPart } from './clues.ts';
import { identityOf, openFiles } from './process-facts.ts';

type Finder = (clues: Clues) => Promise<string | undefined>;

const HEAD_BYTES = 4096;
const TAIL_BYTES = 1024 * 1024;
/** How soon after Enter Gemini records the prompt. */
const RECORDED_WITHIN_MS = 5000;
/** Enter is noted just after it is sent, and a file's times are coarse. */
const EARLY_MS = 500;

const field = (json: string, name: string) => new RegExp(`"${name}":\\s*"([^"]*)"`).exec(json)?.[1];

/** It keeps a record for each of its processes. */
const claude: Finder = async ({ pids, env }) => {
  const state = env.CLAUDE_CONFIG_DIR || join(env.HOME ?? '', '.claude');
  for (const pid of pids) {
    const { ownPid, started } = await identityOf(pid);
    const record = await readPart(join(state, 'sessions', `${ownPid}.json`), HEAD_BYTES);
    const id = field(record, 'sessionId');
    // A record may be left from another process that had this id.
    if (!id || (started && (field(record, 'procStart') ?? started) !== started)) continue;
    const transcripts = (await pathsIn(join(state, 'projects'))).map((folder) => join(folder, `${id}.jsonl`));
    return (await newestFirst(transcripts)).length > 0 ? id : undefined;
  }
  return undefined;
};

/** It holds its transcript open, and those of earlier conversations and of its sub-agents. */
const codex: Finder = async ({ pids }) => {
  const transcripts = await openFiles(pids, /\/rollout-[^/]*\.jsonl$/);
  for (const { path } of await newestFirst(transcripts.map((file) => file.path)))
    if (!/"source":\s*\{/.test(await readPart(path, HEAD_BYTES))) return /([\da-f-]{36})\.jsonl$/.exec(path)?.[1];
  return undefined;
};

/** It holds a lock in the folder of each conversation that it has opened. */
const copilot: Finder = async ({ pids }) => {
  const locks = await openFiles(pids, /\/session-state\/[^/]+\/inuse\.[^/]+$/);
  const [events] = await newestFirst(locks.map(({ path }) => join(dirname(path), 'events.jsonl')));
  return events && basename(dirname(events.path));
};

/** All of them append to one log. The line that ends at this one's offset is its own, and names its run. */
const opencode: Finder = async ({ pids }) => {
  const logs = await openFiles(pids, /\/opencode\/log\/[^/]+\.log$/);
  if (!logs[0]) return undefined;
  const offset = Math.max(...(await Promise.all(logs.map((log) => log.offset()))));
  const lines = (await readPart(logs[0].path, TAIL_BYTES, offset)).split('\n');
  const runOf = (line: string) => /^timestamp=\S+ level=\S+ (run=\S+ )/.exec(line)?.[1];
  const run = runOf(lines.findLast(runOf) ?? '');
  const own = lines.filter((line) => runOf(line) === run).join('\n');
  const subAgents = Array.from(own.matchAll(/ message=created id=(\w+) .* parentID=ses_/g), ([, id]) => id);
  const turns = Array.from(own.matchAll(/ message=(?:loop|"exiting loop") session\.id=(\w+)/g), ([, id]) => id);
  return turns.findLast((id) => !subAgents.includes(id));
};

/** Nothing ties its process to a file, so this is the one conversation here that took a prompt as Enter was pressed. */
const gemini: Finder = async ({ cwd, env, enteredAt, known, taken }) => {
  if (enteredAt === undefined) return undefined;
  const prompted: string[] = [];
  for (const folder of await pathsIn(join(env.GEMINI_CLI_HOME || (env.HOME ?? ''), '.gemini/tmp'))) {
    if ((await readPart(join(folder, '.project_root'), HEAD_BYTES)).trim() !== cwd) continue;
    for (const { path, writtenAt, size } of await newestFirst(await pathsIn(join(folder, 'chats')))) {
      if (writtenAt < enteredAt - EARLY_MS) break;
      const id = field(await readPart(path, HEAD_BYTES), 'sessionId');
      const prompts = (await readPart(path, TAIL_BYTES, size)).matchAll(
        /"timestamp":"([^"]+)","type":"user","content":\[\{"text":"(?!<session_context>)/g,
      );
      const delays = Array.from(prompts, ([, at = '']) => Date.parse(at) - enteredAt);
      if (id && !taken.includes(id) && delays.some((ms) => ms > -EARLY_MS && ms < RECORDED_WITHIN_MS))
        prompted.push(id);
    }
  }
  return new Set(prompted).size === 1 ? prompted[0] : prompted.find((id) => id === known);
};

export const FINDERS: Record<string, Finder> = { claude, codex, copilot, opencode, gemini };
