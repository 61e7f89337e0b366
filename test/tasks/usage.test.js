// The records have the shape of those that the real agents wrote, cut down to the fields that matter.
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { agentConfigSchema } from '../../src/agents/agent-config.ts';
import { BUILT_IN } from '../../src/agents/catalogue.ts';
import { readUsage } from '../../src/host/features/usage/jobs.ts';
import { say } from '../restore/host.js';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

const ID = '54cb0af4-c0c7-4130-9fe4-18976f60f5c4';
const lines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

const claude = (model, tokens, extras) => ({
  type: 'assistant',
  message: { model, usage: { input_tokens: tokens / 2, cache_read_input_tokens: tokens / 2, output_tokens: 30 } },
  ...extras,
});
const CLAUDE_FILE = `.claude/projects/-shop/${ID}.jsonl`;

/** For each agent: its file, the records of one request, and the size of its window if it tells. */
const AGENTS = {
  claude: [CLAUDE_FILE, (model, tokens) => [claude(model, tokens)]],
  codex: [
    `.codex/sessions/2026/12/29/rollout-2026-12-29T17-23-27-${ID}.jsonl`,
    (model, input_tokens) => [
      { type: 'turn_context', payload: { model } },
      {
        payload: {
          info: {
            total_token_usage: { input_tokens: 1e6 },
            last_token_usage: { input_tokens },
            model_context_window: 8000,
          },
        },
      },
      { payload: { type: 'token_count', info: null } },
    ],
    8000,
  ],
  gemini: [
    '.gemini/tmp/shop/chats/session-2026-12-29T17-22-54cb0af4.jsonl',
    (model, input) => [{ type: 'gemini', model, tokens: { input, cached: 100 } }, { $set: {} }],
  ],
  copilot: [
    `.copilot/session-state/${ID}/events.jsonl`,
    (model, inputTokens) => [
      { type: 'session.usage_record', data: { usage: { model, inputTokens, maxPromptTokens: 4000 } } },
    ],
    4000,
  ],
  qwen: [
    `.qwen/projects/-shop/chats/${ID}.jsonl`,
    (model, promptTokenCount) => [
      { type: 'assistant', model, usageMetadata: { promptTokenCount } },
      { type: 'system', systemPayload: { uiEvent: { model: 'memory', input_token_count: 7 } } },
    ],
  ],
  pi: [
    `.pi/agent/sessions/--shop--/2026-12-29T17-21-36-128Z_${ID}.jsonl`,
    (model, tokens) => [
      { type: 'message', message: { role: 'assistant', model, usage: { input: 100, cacheRead: tokens - 100 } } },
    ],
  ],
  cline: [
    `.cline/data/sessions/${ID}/${ID}.messages.json`,
    (id, inputTokens) => [{ role: 'assistant', modelInfo: { id }, metrics: { inputTokens } }, { role: 'user' }],
  ],
};

function homeWith(agent, file, content, env = {}) {
  const HOME = mkdtempSync(join(tmpdir(), 'canopy-usage-'));
  onTestFinished(() => rmSync(HOME, { recursive: true }));
  const path = join(HOME, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  const running = { root: -1, programNames: [], env: { HOME, ...env } };
  const read = (id = ID, last) => readUsage({ source: BUILT_IN[agent].usage, id, agent: running, last });
  return { path, read };
}

test.for(Object.keys(AGENTS))("%s's latest request is read, and only for its own conversation", async (agent) => {
  const [file, request, window] = AGENTS[agent];
  const messages = [...request('old', 500), ...request('new', 2000)];
  const { read } = homeWith(agent, file, file.endsWith('.json') ? JSON.stringify({ messages }) : lines(...messages));
  expect((await read()).usage).toEqual({
    model: 'new',
    tokens: 2000,
    contextPercent: window ? 200_000 / window : null,
  });
  expect(await read(`0${ID.slice(1)}`)).toBeUndefined();
});

test.for([
  ['opencode.db', {}],
  ['other/one.db', { OPENCODE_DB: 'other/one.db' }],
])("opencode's database %s is read where Node has SQLite, and is unknown elsewhere", async ([name, env]) => {
  const { path, read } = homeWith('opencode', `.local/share/opencode/${name}`, '', env);
  const sqlite = process.getBuiltinModule?.('node:sqlite');
  if (!sqlite) return expect((await read()).usage).toEqual({ model: null, tokens: null, contextPercent: null });
  const database = new sqlite.DatabaseSync(path);
  database.exec('CREATE TABLE message (id, session_id, time_created, data)');
  for (const [time, [session, input, read]] of [
    [ID, 1, 1],
    [ID, 200, 1000],
    [ID, 0, 0],
    ['other', 9, 9],
  ].entries()) {
    const data = JSON.stringify({ role: 'assistant', modelID: session, tokens: { input, cache: { read } } });
    database.prepare('INSERT INTO message VALUES (?, ?, ?, ?)').run(time, session, time, data);
  }
  database.close();
  expect((await read()).usage).toEqual({ model: ID, tokens: 1200, contextPercent: null });
});

test('sub-agents, failed requests, long lines and half a line are passed over, and a compaction voids the count', async () => {
  const { path, read } = homeWith(
    'claude',
    CLAUDE_FILE,
    `\uFEFF${JSON.stringify(claude('opus', 2000, { text: 'é'.repeat(400_000) }))}\r\n`,
  );
  appendFileSync(
    path,
    lines(claude('haiku', 10, { isSidechain: true }), claude('<synthetic>', 0), { image: 'x'.repeat(5e6) }),
  );
  appendFileSync(path, '{"type":"assistant","message":{"model":"ha');
  const first = await read();
  expect(first.usage).toEqual({ model: 'opus', tokens: 2000, contextPercent: null });
  expect(await read(ID, first)).toBe(first);
  appendFileSync(path, `\n${lines({ type: 'system', subtype: 'compact_boundary' })}`);
  expect((await read(ID, first)).usage).toEqual({ model: 'opus', tokens: null, contextPercent: null });
});

test('a file of gigabytes is read from its end', async () => {
  const { path, read } = homeWith('claude', CLAUDE_FILE, '');
  truncateSync(path, 3 * 2 ** 30);
  appendFileSync(path, `\n${lines(claude('opus', 2000))}`);
  expect((await read()).usage.tokens).toBe(2000);
});

test('a description that would read every conversation is refused', () => {
  const { error } = agentConfigSchema.safeParse({ usage: { folder: '.mine', file: '*.jsonl', model: 'model' } });
  expect(error.issues[0].message).toMatch(/Put \{id\} in the file/);
});

test("a user's own agent has its usage in ls, apart from another pane's and after a stop", async ({ canopy }) => {
  canopy.install(
    'mine',
    `echo '{"m":"'$MODEL'","in":300,"of":1000}' > ~/$2.log; exec node ${import.meta.dirname}/../support/fake-agent.js`,
  );
  canopy.configure(`[agents.mine]
    resume = { args = ["--resume", "{id}"], start = ["--id", "{id}"] }
    usage = { folder = "~", file = "{id}.log", model = "m", tokens = ["in"], window = "of" }`);
  for (const name of ['big', 'small'])
    await canopy.run(['new', name, '--no-worktree', '--agent', 'mine', '--env', `MODEL=${name}`]);
  await say(canopy, 'big', 'hello');
  await eventually(async () => (await canopy.pane('big')).usage.model);
  await canopy.run(['stop']);
  expect((await canopy.json(['ls'])).map(({ task, usage }) => ({ task, ...usage }))).toEqual([
    { task: 'hello', model: 'big', tokens: 300, contextPercent: 30 },
    { task: null, model: null, tokens: null, contextPercent: null },
  ]);
});
