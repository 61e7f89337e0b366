#!/usr/bin/env node
// The fake agent under a built-in agent's name. It takes that agent's arguments and leaves its traces, as observed in
// the real one. `/clear` starts a new conversation. Each start is appended to ~/starts, with the prompts it remembers.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const [, file, ...args] = process.argv;
// `twin-claude` behaves as `claude` does, under a name that canopy does not know.
const name = basename(file).replace(/^twin-/, '');
const run = randomUUID().slice(0, 8);

function home(path) {
  const full = join(process.env.HOME, path);
  mkdirSync(dirname(full), { recursive: true });
  return full;
}
const after = (option) => (args.includes(option) ? args[args.indexOf(option) + 1] : undefined);
const newId = () => (name === 'opencode' ? `ses_${randomUUID().replaceAll('-', '')}` : randomUUID());
let log;

const { resumed, record } = {
  claude: {
    resumed: after('--resume'),
    record(id) {
      writeFileSync(home(`.claude/sessions/${process.pid}.json`), JSON.stringify({ sessionId: id }));
      appendFileSync(home(`.claude/projects/here/${id}.jsonl`), '{}\n');
    },
  },
  codex: {
    resumed: args[0] === 'resume' ? args[1] : undefined,
    record: (id) => writeSync(openSync(home(`.codex/sessions/rollout-today-${id}.jsonl`), 'a'), '{"source":"cli"}\n'),
  },
  copilot: {
    resumed: args.find((arg) => arg.startsWith('--resume='))?.slice(9),
    record(id) {
      openSync(home(`.copilot/session-state/${id}/inuse.${process.pid}.hold`), 'a');
      appendFileSync(home(`.copilot/session-state/${id}/events.jsonl`), '{}\n');
    },
  },
  opencode: {
    resumed: after('--session'),
    record(id) {
      log ??= openSync(home('.local/share/opencode/log/opencode.log'), 'a');
      writeSync(log, `timestamp=now level=INFO run=${run} message=loop session.id=${id} step=0\n`);
    },
  },
  gemini: {
    resumed: after('--resume'),
    record(id, text) {
      writeFileSync(home('.gemini/tmp/here/.project_root'), process.cwd());
      const lines = [{ sessionId: id }, { timestamp: new Date(), type: 'user', content: [{ text }] }];
      appendFileSync(
        home(`.gemini/tmp/here/chats/${id}.jsonl`),
        lines.map((line) => `${JSON.stringify(line)}\n`).join(''),
      );
    },
  },
  qwen: {
    resumed: after('--resume'),
    record(id) {
      writeFileSync(home(`.qwen/sessions/${process.pid}.json`), JSON.stringify({ sessionId: id }));
      appendFileSync(home(`.qwen/projects/here/chats/${id}.jsonl`), '{}\n');
    },
  },
  pi: {
    // One option both starts a conversation and resumes it.
    resumed: existsSync(home(`memory/${after('--session-id')}`)) ? after('--session-id') : undefined,
    record(id) {
      const lines = [
        { id, cwd: process.cwd() },
        { timestamp: new Date(), message: { role: 'user' } },
      ];
      appendFileSync(
        home(`.pi/agent/sessions/here/now_${id}.jsonl`),
        lines.map((line) => `${JSON.stringify(line)}\n`).join(''),
      );
    },
  },
  cline: {
    resumed: after('--id'),
    record(id, text) {
      const write = (name, value) =>
        writeFileSync(home(`.cline/data/sessions/${id}/${name}`), JSON.stringify(value, null, 2));
      const messages = [{ content: [{ text: `<user_input>${text}</user_input>` }], ts: Date.now() }];
      write(`${id}.json`, { pid: process.pid, cwd: process.cwd() });
      write(`${id}.messages.json`, { sessionId: id, messages });
    },
  },
}[name];

if (resumed && !existsSync(home(`memory/${resumed}`))) {
  console.error(`No conversation found: ${resumed}`);
  process.exit(1);
}
const remembers = resumed
  ? readFileSync(home(`memory/${resumed}`), 'utf8')
      .trim()
      .split('\n')
  : [];
const { CANOPY_PANE: pane, FLAVOUR: flavour } = process.env;
appendFileSync(home('starts'), `${JSON.stringify({ pane, args, remembers, flavour })}\n`);

let id = resumed ?? after('--session-id') ?? newId();
let typed = '';
process.stdin.on('data', (data) => {
  const prompts = (typed + data).replace(/\x1b\[[\d;]*[~A-Za-z]/g, '').split('\r');
  typed = prompts.pop();
  for (const prompt of prompts) {
    if (prompt === '/clear') id = newId();
    else {
      appendFileSync(home(`memory/${id}`), `${prompt}\n`);
      record(id, prompt);
    }
  }
});
await import('../support/fake-agent.js');
