import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { ECHO_FIGURES, KEY, measureEcho } from '../measure/echo.js';
import { waitForFiles } from '../measure/files.js';
import { pssMegabytes } from '../measure/processes.js';
import { quiet, quoted } from '../workloads.js';

const AGENTS = ['claude', 'cline', 'codex', 'copilot', 'gemini', 'opencode', 'pi', 'qwen'];
/** A longer silence is the user's, and is cut short to keep the agents at work. */
const LONGEST_PAUSE_SECONDS = 0.5;

/** Each line is a time in microseconds, and output for `printf %b`. What precedes the first turn is due at once. */
function scoreOf(agent) {
  // These were recorded at about the size of a ninth of the screen.
  const recording = new URL(`../../test/fixtures/recordings/scored/${agent}-narrow.cast.gz`, import.meta.url);
  const [, ...events] = gunzipSync(readFileSync(recording)).toString().trim().split('\n').map(JSON.parse);
  let [last] = events.find(([, code, data]) => code === 'm' && data === 'working');
  let due = 0;
  const escaped = (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return events.flatMap(([at, code, data]) => {
    if (code !== 'o') return [];
    due += Math.min(Math.max(0, at - last), LONGEST_PAUSE_SECONDS);
    last = Math.max(last, at);
    return `${Math.round(due * 1e6)} ${data.replaceAll(KEY, '+').replace(/[\0- \\]/g, escaped)}\n`;
  });
}

/** Plays a recording over and over, by the clock. The terminal's replies to its queries are thrown away. */
function replaying(directory, agent) {
  const score = join(directory, `${agent}.score`);
  writeFileSync(score, scoreOf(agent).join(''));
  const script = `stty raw -echo; cat </dev/tty >/dev/null & exec 3<> <(:); LC_ALL=C; : >~/${agent}
    while start=\${EPOCHREALTIME/./}; do
      while read -r due output; do
        left=$((start + due - \${EPOCHREALTIME/./}))
        ((left > 0)) && printf -v left '0.%06d' $left && read -rt $left -u 3
        printf %b "$output"
      done <${quoted(score)}
    done`;
  return { name: agent, agent, script };
}

export const agents = {
  name: 'agents',
  title: 'Key to echo while recordings of 8 real agents at work are replayed',
  figures: { ...ECHO_FIGURES, memory: ['memory (PSS)', 'MB'] },
  targets: [],
  async measure({ open, seconds, directory }) {
    const session = await open([quiet('typing'), ...AGENTS.map((agent) => replaying(directory, agent))]);
    await waitForFiles(session, AGENTS);
    return { ...(await measureEcho(session, seconds)), memory: pssMegabytes(session.processes()) };
  },
};
