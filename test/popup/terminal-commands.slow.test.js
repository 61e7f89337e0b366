import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { worktree } from '../merge/steps.js';
import { BIN, isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

const COMMIT = 'canopy commit fix -m work';
const ASKS = `printf 'Word: ' >/dev/tty; read -r word </dev/tty`;
/** Starts two children that resist being ended, one of them in a session of its own, and notes all three pids. */
const STUBBORN = `trap '' INT TERM; sleep 600 & first=$!
node -e 'const child = require("child_process").spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
child.unref(); console.log(process.argv[1], child.pid)' "$$ $first" >~/pids; echo started; wait`;

/** A worktree with uncommitted work, and a pre-commit hook of the user's own. */
async function withHook(canopy, script) {
  canopy.install('pre-commit', script);
  canopy.repo.git('config', '--global', 'core.hooksPath', canopy.bin);
  const fix = await worktree(canopy, 'fix');
  fix.write({ 'a.txt': 'a\n' });
  return { committed: () => fix.git('log', '-1', '--format=%s') === 'work', git: fix.git };
}

const noted = (canopy, name) => readFileSync(join(canopy.home, name), 'utf8');

async function allEnd(canopy) {
  const pids = noted(canopy, 'pids').split(' ').map(Number);
  expect(pids).toHaveLength(3);
  await eventually(() => !pids.some(isRunning));
}

async function commitInTui(canopy, options) {
  const ui = await canopy.open(options);
  ui.prefix(':commit\r');
  await ui.shows('Commit 1 file of fix');
  ui.type('work\r');
  return ui;
}

/** Starts the host, after `script` has changed its clock. */
async function startHostWith(canopy, script) {
  const clock = join(canopy.sandbox, 'clock.cjs');
  writeFileSync(clock, script);
  mkdirSync(canopy.stateDir, { recursive: true, mode: 0o700 });
  canopy.terminal(process.execPath, ['--require', clock, join(BIN, '../../dist/host.cjs')]);
  await eventually(() => existsSync(join(canopy.stateDir, 'host.pid')));
}

/** Runs a script in a terminal, and then says whether the terminal's settings are as they were. */
const inTerminal = (canopy, script, options) =>
  canopy.terminal(
    '/bin/bash',
    ['-c', `trap : INT; was=$(stty -g); ${script}; echo "exit $?"; [ "$was" = "$(stty -g)" ] && echo restored; read`],
    options,
  );

test("a hook's popup takes keys, pastes and the mouse, follows the window, and leaves the prefix working", async ({
  canopy,
}) => {
  const { committed } = await withHook(
    canopy,
    `stty size; ${ASKS}; echo "got $word $(stty size)"
    stty -icanon -echo; printf '\\e[?1000;1006hclick'; read -r -d M click; echo "\${click#*<}" >~/click`,
  );
  const ui = await commitInTui(canopy, { cols: 80, rows: 24 });
  await ui.shows(/pre-commit hook.*\n.*19 78.*\n.*Word:/);
  const prompt = ui.locate('Word:');
  const { active } = ui.terminal.buffer;
  await ui.until(() => active.cursorX === prompt.x + 6 && active.cursorY === prompt.y, 'the cursor');
  ui.prefix('c');
  await eventually(async () => (await canopy.json(['ls'])).length === 2);
  ui.resize(100, 30);
  await ui.until(() => ui.lines[27]?.includes('╰'), 'a larger popup');
  ui.type('one ');
  ui.paste('two');
  ui.type('\r');
  await ui.shows(/got one two 25 88.*\n.*click/);
  ui.mouse(0, ui.locate('click'));
  await ui.shows('Committed');
  expect([committed(), noted(canopy, 'click')]).toEqual([true, '0;1;4\n']);
});

test('a quick, silent hook shows no popup, and the last lines of one that fails stay on screen', async ({ canopy }) => {
  // On a busy machine no hook is sure to be quick, so the second for which one may be silent lasts a minute.
  await startHostWith(
    canopy,
    `const real = setTimeout;
    globalThis.setTimeout = (call, ms, ...rest) =>
      real(call, ms === 1000 && String(call).endsWith('this.show()') ? 60_000 : ms, ...rest);`,
  );
  const { committed } = await withHook(canopy, 'seq 100; echo "a.txt: no semicolon" >&2; exit 1');
  const failing = await commitInTui(canopy);
  await failing.shows(/The pre-commit hook failed[\s\S]*100[\s\S]*a.txt: no semicolon/);
  expect(committed()).toBe(false);

  canopy.install('pre-commit', 'exit 0');
  const ui = await commitInTui(canopy);
  await ui.shows('Committed');
  expect(ui.output).not.toContain('hook');
});

test('Ctrl+C in the popup ends the hook and all that it started, and nothing is committed', async ({ canopy }) => {
  const { committed } = await withHook(canopy, STUBBORN);
  const ui = await commitInTui(canopy);
  await ui.shows('started');
  ui.type('\x03');
  await ui.shows('It was interrupted');
  await allEnd(canopy);
  expect(committed()).toBe(false);
});

test('a client that goes interrupts its hook, and nothing is committed even if the hook then succeeds', async ({
  canopy,
}) => {
  const { committed } = await withHook(canopy, `trap 'touch ~/tidied; exit 0' INT; echo started; sleep 600`);
  const ui = await commitInTui(canopy);
  await ui.shows('started');
  await ui.kill();
  await eventually(() => existsSync(join(canopy.home, 'tidied')));
  await canopy.run(['stop']);
  expect(committed()).toBe(false);
});

test('the CLI relays its terminal, with its size, and keeps stdout for --json', async ({ canopy }) => {
  // Not `read -t`, which drops what it has read of a line if its time runs out.
  await withHook(
    canopy,
    `trap 'stty size; resized=1' WINCH; stty size; until [ "$resized" ]; do sleep 0.05; done
    read -r word; echo "got $word"`,
  );
  const ui = inTerminal(canopy, `${COMMIT} --json >~/json`, { cols: 90, rows: 20 });
  await ui.shows('20 90');
  ui.resize(70, 25);
  await ui.shows('25 70');
  ui.type('yes\r');
  await ui.shows(/got yes\nexit 0\nrestored/);
  expect(ui.output).not.toContain('\r\r');
  expect(JSON.parse(noted(canopy, 'json')).commit).toMatch(/^[0-9a-f]{40}$/);
});

test.for([
  ['Ctrl+C', 130, (ui) => ui.type('\x03')],
  ['a hang-up', 129, (_, canopy) => process.kill(Number(noted(canopy, 'pid')), 'SIGHUP')],
  ['stopping the host', 1, (_, canopy) => canopy.run(['stop'])],
])("%s ends a relayed hook and restores the CLI's terminal", async ([, code, end], { canopy }) => {
  const { committed } = await withHook(canopy, STUBBORN);
  const ui = inTerminal(canopy, `sh -c 'echo $$ >~/pid; exec ${COMMIT}'`);
  await ui.shows('started');
  await end(ui, canopy);
  await ui.shows(`exit ${code}\nrestored`);
  await allEnd(canopy);
  expect(committed()).toBe(false);
});

test('with stderr redirected, a prompt still reaches the terminal and the output goes to the file', async ({
  canopy,
}) => {
  await withHook(canopy, `echo out; ${ASKS}; echo "got $word" >&2`);
  const ui = inTerminal(canopy, `${COMMIT} 2>~/log </dev/tty`);
  await ui.shows('Word:');
  ui.type('yes\r');
  await ui.shows('exit 0\nrestored');
  expect(noted(canopy, 'log')).toBe('out\ngot yes\n');
});

test('with no terminal, or in the background, a prompt fails at once and output arrives as it is', async ({
  canopy,
}) => {
  await withHook(canopy, `seq 50000; read -r word; { ${ASKS}; } 2>/dev/null || { echo nobody >&2; exit 3; }`);
  const { code, stdout, stderr } = await canopy.attempt(['commit', 'fix', '-m', 'work', '--json']);
  const numbers = Array.from({ length: 50_000 }, (_, index) => `${index + 1}\n`).join('');
  expect([code, stdout, stderr]).toEqual([1, '', `${numbers}nobody\ncanopy: The pre-commit hook failed.\n`]);
  await inTerminal(canopy, `set -m; ${COMMIT} & wait $!`).shows(/nobody\n[\s\S]*exit 1/);
});

test("a slow reader of the CLI's stderr loses none of a hook's output", async ({ canopy }) => {
  await withHook(canopy, 'head -c 6000000 /dev/zero');
  const ui = inTerminal(canopy, `${COMMIT} 2>&1 >/dev/null | { sleep 1; wc -c; }`);
  await ui.shows(/6000000\nexit 0/);
});

test('the signer is told its own terminal, and what it prints there stays out of the commit id', async ({ canopy }) => {
  const { git } = await withHook(canopy, 'exit 0');
  canopy.install(
    'gpg',
    `cat >/dev/null; printf 'key ${'a'.repeat(40)}\\nPassphrase: ' >"$GPG_TTY"; read -r word <"$GPG_TTY"
    printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\\n%s\\n-----END PGP SIGNATURE-----\\n' "$word"`,
  );
  git('config', '--global', 'commit.gpgsign', 'true');
  const ui = await commitInTui(canopy, { env: { GPG_TTY: '/dev/null' } });
  await ui.shows('Passphrase:');
  ui.type('sesame\r');
  await ui.shows('Committed');
  expect(git('cat-file', 'commit', 'HEAD')).toContain('sesame');
});

test.for(['with', 'without'])(
  'a hook is over when it exits, and the daemon that it leaves lives on, %s a terminal',
  async (terminal, { canopy }) => {
    const { committed } = await withHook(canopy, 'sleep 600 & echo $! >~/pid');
    if (terminal === 'with') await inTerminal(canopy, COMMIT).shows('exit 0');
    else await canopy.run(['commit', 'fix', '-m', 'work']);
    expect([committed(), isRunning(Number(noted(canopy, 'pid')))]).toEqual([true, true]);
  },
);

test('a hook that hangs is ended after an hour, with all that it started, and reported as failed', async ({
  canopy,
}) => {
  // In the host, an hour passes as soon as the hook has started its children.
  await startHostWith(
    canopy,
    `const real = setTimeout;
    const started = () => require('fs').statSync(process.env.HOME + '/pids', { throwIfNoEntry: false })?.size;
    globalThis.setTimeout = (call, ms, ...rest) =>
      ms === 3_600_000 ? setInterval(() => started() && call(), 20) : real(call, ms, ...rest);`,
  );
  await withHook(canopy, STUBBORN);
  const { code, stderr } = await canopy.attempt(['commit', 'fix', '-m', 'work']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('It took over 60 minutes and was stopped.\n')]);
  await allEnd(canopy);
});
