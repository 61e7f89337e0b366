import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { FairCache } from '../../src/panes/fair-cache.ts';
import { maskText, StreamMask } from '../../src/panes/masking.ts';
import { secrets } from '../../src/panes/secrets.ts';
import { BIN, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { readStored, saved, storedFiles } from './host.js';

const TOKEN = 'tok-4f9a1c77e2b84d05aa31';
const [HEAD, TAIL] = [TOKEN.slice(0, 14), TOKEN.slice(14)];
const STARS = '*'.repeat(TOKEN.length);
const tell = (canopy) => canopy.run(['ls'], { env: { MY_TOKEN: TOKEN } });

function expectNoTrace(canopy) {
  for (const path of storedFiles(canopy)) expect(readStored(path), path).not.toMatch(/4f9a1c|4d05aa/);
}

test('a credential is masked in saved scrollback, however it is wrapped, styled or linked', async ({ canopy }) => {
  const print = await canopy.printer('a');
  await tell(canopy);
  const forms = [
    `plain ${TOKEN} end`,
    `\x1b[999C\x1b[10D${TOKEN}`,
    `styled ${HEAD}\x1b[1;31m${TAIL}\x1b[0m end`,
    `│ ${HEAD} │\r\n│ ${TAIL} │`,
    `\x1b]8;;https://example.com/${TOKEN}\x07link\x1b]8;;\x07`,
    `cut ${TOKEN.slice(0, 16)}…\r\n`,
  ].join('\r\n');
  await print(`${forms}${'\r\n.'.repeat(200)}\r\n${forms}\x1b[?1049hfull ${TOKEN} screen`);
  await canopy.captured('a', `full ${TOKEN} screen`);
  await canopy.run(['stop']);
  expectNoTrace(canopy);
  const shown = await canopy.run(['capture', 'a', '--history', '--join']);
  for (const line of [`plain ${STARS} end`, `styled ${STARS} end`, `full ${STARS} screen`, 'link'])
    expect(shown).toContain(line);
});

test('a credential that two saves share is masked in both', async ({ canopy }) => {
  const print = await canopy.printer('a');
  await tell(canopy);
  await print(`first ${TOKEN.slice(0, 11)}`);
  await saved(canopy, 'history', 'first');
  // Clearing the screen moves the value's start into history, where it is saved without its end.
  await print('\x1b[2J\x1b[H');
  await eventually(() => storedFiles(canopy).some((path) => /first.*first/s.test(readFileSync(path, 'latin1'))));
  await print(`${TOKEN.slice(11, 18)}\r\n${TOKEN.slice(18)} second`);
  await saved(canopy, 'history', '****** second');
  expectNoTrace(canopy);
});

test('what was saved before canopy knew of a credential is masked once it does', async ({ canopy }) => {
  const print = await canopy.printer('a');
  await print(TOKEN);
  await saved(canopy, 'history', TOKEN);
  await tell(canopy);
  await canopy.run(['stop']);
  expectNoTrace(canopy);
});

test("a check's output and the timeline hide a wrapped value of a pane that has closed", async ({ canopy }) => {
  canopy.repo.commit({ '.canopy.toml': `check = 'fold -w 10 token'\n` });
  await canopy.run(['trust', '--yes']);
  await canopy.run(['new', 'gone', '--no-worktree', '--env', `MY_TOKEN=${TOKEN}`]);
  await canopy.run(['close', 'gone']);
  const { files, cwd } = await canopy.agent('a');
  files.write({ token: TOKEN });
  expect(await canopy.run(['check', 'a'])).toContain('[hidden]\n[hidden]\n[hidden]');
  await canopy.run(['checkpoint', 'a', '-m', `has ${HEAD} ${TAIL}`]);
  expect(await canopy.run(['log'])).toContain('has [hidden]');
  expect(readFileSync(join(cwd, 'token'), 'utf8')).toBe(TOKEN);
});

test('a recording masks a credential that is printed or typed', async ({ canopy }) => {
  await canopy.shell('a');
  await tell(canopy);
  const file = join(canopy.sandbox, 'a.cast');
  await canopy.terminal(process.execPath, [BIN, 'record', 'a', file]).shows('Recording');
  await canopy.run(['type', 'a', `echo ${TOKEN} $((6 * 7))x`, '--enter']);
  await eventually(() => readFileSync(file, 'utf8').includes('42x'));
  expect(readFileSync(file, 'utf8')).not.toMatch(/4f9a1c|4d05aa/);
});

test('wherever a stream is cut, at most three characters of a value get through', () => {
  secrets.learn({ MY_TOKEN: TOKEN });
  const output = `< ${HEAD}\x1b[1;31m${TAIL} >`;
  for (let cut = 0; cut <= output.length; cut++) {
    const stream = new StreamMask();
    const masked = stream.mask(output.slice(0, cut)) + stream.mask(output.slice(cut));
    expect(masked).toMatch(/^< (t|to|tok)?\*+\x1b\[1;31m\*+ >$/);
  }
});

test("a URL's password and a key's lines are masked alone, and short or ordinary values are not", () => {
  secrets.learn({
    DB: 'postgres://app:s3cret-word@db/app',
    LOCAL_DB: 'postgres://postgres:postgres@db/app',
    SIGNING_KEY: '-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkq\nhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----',
    PIN_TOKEN: 'five5',
    EIGHT_TOKEN: 'eight888',
    EDITOR: 'emacsclient',
  });
  expect(maskText('s3cret-word, hkiG9w0BAQEFAASC, eight888, five5, emacsclient, postgres')).toBe(
    '[hidden], [hidden], [hidden], five5, emacsclient, postgres',
  );
});

test("the credentials in a project's .env are masked, and its plain words are not", async ({ canopy }) => {
  canopy.repo.write({
    '.env.local': `export STRIPE_KEY="${TOKEN}" # live\nDB_PASSWORD=postgres\nREGION=europe-west1\n`,
    '.env.example': 'STRIPE_KEY=your-key-0123\n',
  });
  await canopy.run([
    'new',
    'a',
    '--',
    'cat',
    ...['.env.local', '.env.example'].map((name) => join(canopy.repo.root, name)),
  ]);
  await canopy.captured('a', 'your-key-0123');
  await canopy.run(['stop']);
  expectNoTrace(canopy);
  const shown = await canopy.run(['capture', 'a', '--history', '--join']);
  for (const text of [`STRIPE_KEY="${STARS}"`, '=postgres', '=europe-west1', '=your-key-0123'])
    expect(shown).toContain(text);
});

test("the credentials in nested .env files and a worktree's own are hidden in a check's output", async ({ canopy }) => {
  canopy.configure('worktrees.directory = "trees"');
  const files = ['apps/api/.env', '.devcontainer/db.env', 'node_modules/a/.env', 'docker/example.env'];
  canopy.repo.commit({
    '.gitignore': '*.env\ntrees/\n',
    '.worktreeinclude': '*.env\n',
    '.canopy.toml': `check = 'cut -d= -f2 ${files.join(' ')} own.env'\n`,
  });
  canopy.repo.write(Object.fromEntries(files.map((file, index) => [file, `API_TOKEN=${index}-value-${index}\n`])));
  await canopy.run(['trust', '--yes']);
  (await canopy.agent('a')).files.write({ 'own.env': 'API_TOKEN=4-value-4\n' });
  expect((await canopy.run(['check', 'a'])).match(/\d-value-\d|\[hidden]/g)).toEqual([
    '[hidden]',
    '[hidden]',
    '2-value-2',
    '3-value-3',
    '[hidden]',
  ]);
});

test("a worktree's .env cannot crowd out the user's credentials, and what it adds outlasts a restart", async ({
  canopy,
}) => {
  const { files } = await canopy.agent('a');
  canopy.repo.write({ '.env': `STRIPE_KEY=${TOKEN}\n` });
  const print = await canopy.printer('b');
  files.write({ '.env': Array.from({ length: 1100 }, (_, index) => `N${index}_TOKEN=value-${index}-X\n`).join('') });
  await print('first value-1099-X');
  await saved(canopy, 'history', 'first ************');
  files.write({ '.env': '' });
  canopy.repo.write({ '.env': '' });
  await canopy.run(['restart-host']);
  await print(` then ${TOKEN} value-1098-X end`);
  await saved(canopy, 'history', `then ${STARS} ************ end`);
});

test("a worktree's .env files cannot crowd out another's, before a restart or after", async ({ canopy }) => {
  const [modest, greedy] = [await canopy.agent('a'), await canopy.agent('b')];
  const flood = (mark) => Array.from({ length: 1100 }, (_, index) => `N${index}_TOKEN=${mark}-${index}-X\n`).join('');
  greedy.files.write(Object.fromEntries(Array.from({ length: 210 }, (_, index) => [`${index}/.env`, ''])));
  await canopy.run(['new', 'c', '--in', 'b', '--', 'cat']);
  const print = await canopy.printer('d');
  modest.files.write({ '.env': `STRIPE_KEY=${TOKEN}\n` });
  await print(`first ${TOKEN}`);
  await saved(canopy, 'history', `first ${STARS}`);
  greedy.files.write({ '.env': flood('early') });
  await print(` second early-1099-X ${TOKEN}`);
  await saved(canopy, 'history', `second ************ ${STARS}`);
  modest.files.write({ '.env': '' });
  await canopy.run(['restart-host']);
  greedy.files.write({ '.env': flood('later') });
  await canopy.run(['new', 'e', '--in', 'b', '--', 'cat']);
  await print(`\r\nthird later-1099-X ${TOKEN}`);
  await saved(canopy, 'history', `third ************ ${STARS}`);
});

test("the values of many earlier worktrees make room for all of a new one's", () => {
  const cache = new FairCache(100, () => 1);
  const keysOf = (name, length) => Array.from({ length }, (_, index) => `${name}${index}`);
  for (const owner of keysOf('old', 100)) cache.set(owner, owner, {});
  for (const key of keysOf('new', 8)) cache.set('new', key, {});
  expect(new Set(cache.entries().keys())).toEqual(new Set([...keysOf('old', 100).slice(8), ...keysOf('new', 8)]));
});

test('a pane in a subfolder of the checkout gets the credentials of the other folders masked', async ({ canopy }) => {
  canopy.repo.write({ 'api/config/.env': `STRIPE_KEY=${TOKEN}\n`, 'web/index.js': '' });
  await canopy.run(['new', 'a', '--no-worktree', '--', 'cat', '../api/config/.env'], {
    cwd: join(canopy.repo.root, 'web'),
  });
  await saved(canopy, 'history', `STRIPE_KEY=${STARS}`);
  await canopy.run(['stop']);
  expectNoTrace(canopy);
});

test('a value is masked inside base64, wherever it starts, and inside a URL', () => {
  const value = 'p@ss/w0rd +4f9a!';
  secrets.learn({ MY_PASSWORD: value });
  for (const user of ['me:', 'you:', 'they:'])
    expect(maskText(`Basic ${btoa(`${user}${value}\n`)}`)).toMatch(/^Basic \w{4,7}\[hidden][\w=]{2,5}$/);
  for (const form of [encodeURIComponent(value), 'p%40ss/w0rd%20%2B4f9a%21', 'p%40ss%2Fw0rd+%2B4f9a%21'])
    expect(maskText(`?p=${form}&q`)).toBe('?p=[hidden]&q');
});

test('a key that is added to a .env file while a pane runs is masked', async ({ canopy }) => {
  const print = await canopy.printer('a');
  canopy.repo.write({ '.env': `STRIPE_KEY=${TOKEN}\n` });
  await print(`key ${TOKEN} end`);
  await canopy.captured('a', 'end');
  await canopy.run(['stop']);
  expectNoTrace(canopy);
  expect(await canopy.run(['capture', 'a', '--history'])).toContain(`key ${STARS} end`);
});

const random = (length) => 'Q4f9a1cZ'.repeat(length).slice(0, length);
const armour = (word) => `-----${word} RSA PRIVATE KEY-----`;

test('a token and a long private key are masked though the host has never seen them', async ({ canopy }) => {
  const print = await canopy.printer('a');
  const key = Array.from({ length: 100 }, () => `-${random(64)}`);
  await print([`\x1b[999C\x1b[20Dsk-proj-${random(95)} ends`, armour('BEGIN'), ...key, 'pause\r\n'].join('\r\n'));
  await saved(canopy, 'history', 'pause');
  await print(`${armour('END')}${'\r\n.'.repeat(100)} over`);
  await canopy.captured('a', 'over');
  await canopy.run(['stop']);
  expectNoTrace(canopy);
  const shown = await canopy.run(['capture', 'a', '--history', '--join']);
  for (const text of [`sk-proj-${'*'.repeat(95)} ends`, armour('END')]) expect(shown).toContain(text);
});

test.for([
  [
    'before prose',
    `sk_live_${random(24)} is the key that the billing service reads`,
    'sk_live_[hidden] is the key that the billing service reads',
  ],
  [
    'one after another',
    `sk_live_${random(24)}\nsk_live_${random(24)}\nBuild FAILED`,
    'sk_live_[hidden]\nsk_live_[hidden]\nBuild FAILED',
  ],
  ['highlighted', `\x1b[31mgho_\x1b[m${random(36)}.`, '\x1b[31mgho_\x1b[m[hidden].'],
  ['wrapped in a box', `ghp_${random(6)} │\n│ ${random(30)} ends`, 'ghp_[hidden] │\n│ [hidden] ends'],
  [
    'in JSON',
    `"${armour('BEGIN')}\\n${random(64)}\\n${armour('END')}"`,
    `"${armour('BEGIN')}\\[hidden]\\n${armour('END')}"`,
  ],
  ['without capitals', `xoxp-1234567890-1234567890-${'4f9a'.repeat(8)} ends`, 'xoxp-[hidden] ends'],
  ['marked in its middle', `sk-${random(20)}T3BlbkFJ${random(20)} ends`, 'sk-[hidden] ends'],
  [
    "in PGP's armour",
    `-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n${random(64)}\n-----END`,
    '-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n[hidden]\n-----END',
  ],
  [
    'only like one',
    'task-admin-UI-PROJ-123-Fix-Login npm_package_devDependencies_Foo npm_token Is Not Set In The Shell',
  ],
])('a secret is told by its shape: %s', ([, text, masked = text]) => {
  expect(maskText(text)).toBe(masked);
});
