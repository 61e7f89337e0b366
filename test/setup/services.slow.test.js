import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { loadProjectConfig } from '../../src/store/project-config.ts';
import { isRunning, test } from '../support/canopy.js';
import { needsProgram } from '../support/needs.js';

const entry = (name, command) => `[[panes]]\nname = "${name}"\ncommand = ${JSON.stringify(command)}\n`;
const names = async (canopy) => (await canopy.json(['ls'])).map(({ name }) => name);

async function trusted(canopy, toml) {
  canopy.repo.commit({ '.canopy.toml': toml, '.gitignore': 'installed\n' });
  await canopy.run(['trust', '--yes']);
}

test('servers start after set-up on ports of their own, are never at work, and go with the worktree', async ({
  canopy,
}) => {
  const serve = 'echo "port $CANOPY_PORT $(cat installed)"; while sleep 0.1; do echo "Continue? [y/N]"; done';
  await trusted(canopy, `setup = "echo ready > installed"\n${entry('web', serve)}${entry('watch', serve)}`);
  const { files } = await canopy.agent('fix');
  await canopy.run(['new', 'port', '--in', 'fix', '--', 'sh', '-c', 'echo "port $CANOPY_PORT."']);
  const port = Number(/port (\d+)/.exec(await canopy.captured('port', /port \d+\./))[1]);
  await canopy.captured('fix-web', `port ${port + 1} ready`);
  await canopy.captured('fix-watch', `port ${port + 2} ready`);
  const web = await canopy.pane('fix-web');
  expect(web).toMatchObject({ service: 'web', agent: null, state: 'idle', unseen: false, worktree: files.path });
  expect((await canopy.attempt(['ls'])).stdout).toMatch(/fix-web +- +running /);
  const ui = await canopy.open({ cols: 200, rows: 50 });
  await ui.until(() => ui.tile('fix-web').title.includes('running') && ui.focused.name !== 'fix-web');

  files.write({ 'work.txt': 'done\n' });
  await canopy.run(['merge', 'fix', '--remove', '-m', 'Work']);
  expect(existsSync(files.path)).toBe(false);
  expect(isRunning(web.pid)).toBe(false);
  await canopy.agent('other');
  await canopy.run(['rm', 'other']);
  expect(await names(canopy)).toEqual([]);
});

test('a server waits for trust, and so does a restart with a changed command', async ({ canopy }) => {
  canopy.repo.commit({ '.canopy.toml': entry('web', 'echo first; sleep 999') });
  const { code, stderr } = await canopy.attempt(['new', 'fix', '--agent', 'fake']);
  expect([code, await names(canopy)]).toEqual([0, ['fix']]);
  expect(stderr).toMatch(/web was not started.*canopy trust/s);
  expect(await canopy.run(['trust', '--yes'])).toContain('echo first');
  await canopy.captured('fix-web', 'first');

  canopy.repo.write({ '.canopy.toml': entry('web', 'echo second; sleep 999') });
  const { pid } = await canopy.pane('fix-web');
  expect((await canopy.attempt(['restart', 'fix-web'])).stderr).toContain('has not been approved: echo second');
  expect(isRunning(pid)).toBe(true);
  await canopy.run(['trust', '--yes']);
  await canopy.run(['restart', 'fix-web']);
  await canopy.captured('fix-web', 'second');
  await canopy.run(['new', 'bare', '--no-setup', '--agent', 'fake']);
  expect(await names(canopy)).toEqual(['fix', 'fix-web', 'bare']);
});

test("a server has the agent's filter and account and no rights, after a restart, a stop and a restore too", async ({
  canopy,
}) => {
  canopy.configure('agent_rights = "full"');
  canopy.env.NPM_TOKEN = 'not-for-servers';
  await canopy.run(['account', 'add', 'work']);
  const runs = join(canopy.sandbox, 'runs');
  const report = `echo >>${runs}; canopy ls >/dev/null 2>&1; s=$?; echo "run $(wc -l <${runs}): $s [$NPM_TOKEN] $CANOPY_ACCOUNT"; sleep 999`;
  await trusted(canopy, entry('web', report));
  const confined = (run) => canopy.captured('fix-web', new RegExp(`run +${run}: 1 \\[\\] work`));
  await canopy.agent('fix', '--account', 'work');
  await confined(1);
  await canopy.run(['restart', 'fix-web']);
  await confined(2);
  await canopy.run(['stop']);
  const ui = await canopy.open();
  await confined(3);
  await ui.kill();
  await canopy.run(['rm', 'fix']);
  await canopy.run(['restore', 'fix']);
  await canopy.run(['new', 'fix', '--in', 'fix', '--agent', 'fake']);
  await confined(4);
});

test('a running server follows an agent into the sandbox, and stays there', async ({ canopy, skip }) => {
  needsProgram({ skip }, 'bwrap');
  const outside = join(canopy.repo.root, 'outside');
  const probe = `echo >>installed; echo x >>${outside} && r=wrote || r=refused; echo "run $(wc -l <installed) $r"; sleep 999`;
  await trusted(canopy, entry('web', probe));
  await canopy.agent('fix');
  await canopy.captured('fix-web', /run +1 wrote/);
  await canopy.run(['new', 'boxed', '--in', 'fix', '--sandbox', '--', 'sleep', '999']);
  await canopy.captured('fix-web', /run +2 refused/);
  await canopy.run(['restart', 'fix-web']);
  await canopy.captured('fix-web', /run +3 refused/);
  await canopy.run(['new', 'safe', '--sandbox', '--', 'sleep', '999']);
  await canopy.captured('safe-web', /run +1 refused/);
  expect(readFileSync(outside, 'utf8')).toBe('x\n');
});

test('a server starts again when its worktree is reopened, and gets no broadcast keys', async ({ canopy }) => {
  await trusted(canopy, entry('web', 'echo serving; exec cat'));
  const { cwd } = await canopy.agent('fix');
  await canopy.run(['close', 'fix,fix-web']);
  await canopy.run(['open', cwd, '--agent', 'fake']);
  await canopy.captured('fix-web', 'serving');
  const ui = await canopy.open({ shells: 2, cols: 200, rows: 50 });
  ui.prefix(':broadcast-every\recho "sent $((6 * 7))"\r');
  await canopy.captured('two', 'sent 42');
  await canopy.run(['type', 'fix-web', 'typed', '--enter']);
  expect(await canopy.captured('fix-web', 'typed')).not.toContain('sent');
});

test('a wrong [[panes]] is refused with its line', async ({ canopy: { repo } }) => {
  const web = entry('web', 'true');
  for (const [toml, fault] of [
    [`${web}${web}`, ':5: panes.name: another pane has this name'],
    [`${web}[[panes]]\nname = "api"\n`, ':4: panes.command: expected a shell command'],
    [`${web}setup = "npm ci"\n`, ':4: panes.setup: it belongs above the first [[panes]]'],
    [`${web}comand = "x"\n`, ':4: panes.comand: unknown setting. Did you mean "command"?'],
    ['[panes]\nname = "web"\n', ':1: panes: write each pane under a [[panes]] line'],
    [Array.from({ length: 10 }, (_, n) => entry(`p${n}`, 'true')).join(''), '9 at most'],
  ]) {
    writeFileSync(join(repo.root, '.canopy.toml'), `\ufeff${toml.replaceAll('\n', '\r\n')}`);
    await expect(loadProjectConfig(repo.root)).rejects.toThrow(fault);
  }
});
