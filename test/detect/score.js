// Usage: node test/detect/score.js CANOPY FOLDER [--generic] [--json]
// Scores `canopy detect` on every model-labelled recording in FOLDER. The detector sees neither the labels nor the
// agent's own status reports. An agent that canopy does not know is scored as `generic`.
// The format and the method are in test/fixtures/recordings/README.md.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';

export const RECORDINGS = fileURLToPath(new URL('../fixtures/recordings/scored', import.meta.url));

const STATUS_REPORT = /\x1b\]7501;[^\x07\x1b]*(\x07|\x1b\\)/g;
const STEP_S = 0.05;
/** How long the detector may lag behind a true change. */
const GRACE_S = 1;
/** How late a label may be. */
const LEAD_S = 0.3;

export function load(path) {
  const [header, ...events] = gunzipSync(readFileSync(path))
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const marks = events.filter(([, code]) => code === 'm').filter((mark, i, all) => mark[2] !== all[i - 1]?.[2]);
  const spans = marks.slice(1).map(([to], i) => ({ from: marks[i][0], to, state: marks[i][2] }));
  for (const event of events) if (event[1] === 'o') event[2] = event[2].replace(STATUS_REPORT, '');
  return {
    header,
    events: events.filter(([, code]) => code !== 'm'),
    spans: spans.filter((span) => span.state !== 'unscored'),
  };
}

/** A miss is a true state never reported; a flap is leaving the true state while it still holds. */
export function judge(spans, changes) {
  const stateAt = (time) => changes.findLast((change) => change.at <= time)?.state;
  const result = {
    samples: 0,
    right: 0,
    misses: 0,
    flaps: 0,
    dialogsReadAsIdle: 0,
    dialogsReadAsWorking: 0,
    delays: [],
    notes: [],
  };
  for (const { from, to, state } of spans) {
    if (to - from < GRACE_S + LEAD_S) continue;
    let seenAt;
    const dialogReadAs = new Set();
    for (let time = from; time < to - LEAD_S; time += STEP_S) {
      const said = stateAt(time);
      if (said === state) seenAt ??= time;
      else if (seenAt !== undefined && stateAt(time - STEP_S) === state && time >= from + LEAD_S) {
        result.flaps++;
        result.notes.push(`${time.toFixed(1)} s: said ${said} while ${state}`);
      }
      if (time < from + GRACE_S) continue;
      result.samples++;
      if (said === state) result.right++;
      if (state === 'waiting') dialogReadAs.add(said);
    }
    if (dialogReadAs.has('idle')) result.dialogsReadAsIdle++;
    if (dialogReadAs.has('working')) result.dialogsReadAsWorking++;
    if (seenAt !== undefined) result.delays.push(seenAt - from);
    else {
      result.misses++;
      result.notes.push(`${from.toFixed(1)} s: never said ${state}`);
    }
  }
  return result;
}

export function total(results) {
  const sum = (key) => results.reduce((all, result) => all + result[key], 0);
  const delays = results.flatMap((result) => result.delays).sort((a, b) => a - b);
  return {
    recordings: results.length,
    spans: delays.length + sum('misses'),
    accuracy: Number((sum('right') / sum('samples')).toFixed(4)),
    misses: sum('misses'),
    flaps: sum('flaps'),
    dialogsReadAsIdle: sum('dialogsReadAsIdle'),
    dialogsReadAsWorking: sum('dialogsReadAsWorking'),
    delayP95S: Number(delays[Math.floor(delays.length * 0.95)]?.toFixed(2)),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [canopy, folder, ...flags] = process.argv.slice(2);
  const scratch = mkdtempSync(join(tmpdir(), 'score-'));
  const results = readdirSync(folder)
    .filter((name) => name.endsWith('.cast.gz'))
    .map((name) => {
      const {
        header: { agent, width, height },
        events,
        spans,
      } = load(join(folder, name));
      const unlabelled = join(scratch, 'input.cast');
      writeFileSync(
        unlabelled,
        `${[{ version: 2, width, height }, ...events].map((line) => JSON.stringify(line)).join('\n')}\n`,
      );
      const detect = (as) => [canopy, ['detect', unlabelled, '--agent', as, '--json']];
      const own = flags.includes('--generic') ? undefined : spawnSync(...detect(agent));
      const unknown = !own || /no agent/.test(own.stderr);
      if (!unknown && own.status !== 0) throw own.error ?? new Error(`${name}: ${own.stderr}`);
      const output = unknown ? execFileSync(...detect('generic')) : own.stdout;
      const result = judge(spans, JSON.parse(output));
      if (!flags.includes('--json'))
        console.log(name, `${((100 * result.right) / result.samples).toFixed(1)}%`, result.notes.join('; '));
      return result;
    });
  rmSync(scratch, { recursive: true });
  console.log(JSON.stringify(total(results)));
}
