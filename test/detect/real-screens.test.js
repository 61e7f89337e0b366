// The recordings hold the real agents, run offline against a scripted model. Their states are model-labelled.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Pane } from './pane.js';

/** Plays a recording, and looks at the pane at every CPU sample. */
function watch(name, program) {
  const file = new URL(`../fixtures/recordings/${name}.cast.gz`, import.meta.url);
  const [header, ...events] = gunzipSync(readFileSync(file)).toString().trim().split('\n').map(JSON.parse);
  const pane = new Pane(program, { cols: header.width, rows: header.height });
  const moments = [];
  const latest = { m: [0, ''], i: [0, ''], r: [0, ''] };
  for (const [at, code, data] of events) {
    pane.clock.advanceTo(at * 1000);
    latest[code] = [at, data];
    // Without the agent's own reports, the screen alone decides.
    if (code === 'o') pane.emulator.write(data.replace(/\x1b\]7501;[^\x07\x1b]*(\x07|\x1b\\)/g, ''));
    if (code === 'i') pane.send(data);
    if (code === 'r') pane.resize(...data.split('x').map(Number));
    if (code !== 'c') continue;
    const [labelAt, label] = latest.m;
    const [keyAt, key] = latest.i;
    const seen = { ...pane.look(), ...pane.monitor.verdict, open: pane.monitor.dialog };
    moments.push({ ...seen, at, label, age: at - labelAt, key, keyAge: at - keyAt });
  }
  return moments;
}

describe.each(['claude', 'codex', 'gemini', 'copilot', 'opencode'])('%s at 38x12', (agent) => {
  const dialogs = watch(`${agent}-dialogs-38x12`, agent);
  const drafts = watch(`${agent}-drafts-38x12`, agent);

  test('no dialog ever offers an input prompt', () => {
    const waiting = dialogs.filter(({ label }) => label === 'waiting');
    expect(waiting.length).toBeGreaterThan(50);
    expect(waiting.filter(({ input }) => input !== 'absent')).toEqual([]);
    expect(waiting.filter(({ age, dialog }) => age > 1 && !dialog)).toEqual([]);
  });

  test('the state is the labelled one after a second', () => {
    const settled = [...dialogs, ...drafts].filter(({ label, age }) => label !== 'unscored' && age > 1);
    const wrong = settled.filter(({ label, state }) => label !== state);
    expect(wrong.length / settled.length).toBeLessThan(0.01);
  });

  test('the model picker offers no input prompt', () => {
    const open = drafts.filter(({ label, key, keyAge }) => label === 'unscored' && key === '\r' && keyAge > 1);
    expect(new Set(open.map(({ input }) => input))).toEqual(new Set(['absent']));
  });

  test('its box is empty with and without focus, and holds a draft typed in mid-turn', () => {
    for (const focus of ['\x1b[O', '\x1b[I']) {
      expect(new Set(drafts.filter(({ key }) => key === focus).map(({ input }) => input))).toEqual(new Set(['empty']));
    }
    expect(drafts.some(({ state, draft }) => state === 'working' && /with\s+care$/.test(draft))).toBe(true);
  });
});

test.each([
  ['claude', 'touch notes.txt', 'Yes'],
  ['codex', 'touch notes.txt', 'Yes, proceed (y)'],
  ['opencode', 'touch notes.txt', 'Allow once'],
  ['qwen', 'rm -rf build', 'Yes, allow once'],
  ['pi', 'rm -rf build', 'Yes'],
  ['cline', 'rm -rf build', 'Approve'],
  ['cn', 'touch made.txt', 'Continue (tab)'],
  ['crush', 'touch made.txt', 'Allow'],
])("without rules, %s's first approval has its command, its Yes and one id", (agent, subject, label) => {
  const moments = watch(`scored/${agent}-approvals`, 'generic').filter(
    ({ label, age }) => label === 'waiting' && age > 1,
  );
  const first = moments.filter(({ at, age }) => at - age < moments[0].at).flatMap(({ open }) => open ?? []);
  expect(first[0]).toMatchObject({ subject, blind: false });
  expect(first[0].options[first[0].yes - 1].label).toBe(label);
  expect(new Set(first.map(({ id }) => id)).size).toBe(1);
});

test("Claude's side panel is no part of a question", () => {
  const asking = watch('claude-dialogs-180x48', 'claude').filter(({ question }) => question?.includes('README'));
  expect(new Set(asking.map(({ question }) => question))).toEqual(new Set(['Do you want to proceed? rm README.md']));
  expect(asking[0].dialog).toEqual({
    text: expect.stringMatching(/^Bash command .* rm README.md Do you/),
    cutOff: false,
  });
});

test("Gemini's question has the whole command, also where a low pane leaves its frame empty", () => {
  const questions = watch('gemini-dialogs-38x12', 'gemini').map(({ question }) => question);
  expect(questions).toContain('Allow execution of [Shell]? rm README.md');
});
