import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { defaultConfig, loadConfig } from '../../src/store/config.ts';
import { test } from '../support/canopy.js';
import { makeRepo } from '../support/repo.js';

async function load(content) {
  const path = join(makeRepo(null).sandbox, 'config.toml');
  writeFileSync(path, content);
  const { config, warnings } = await loadConfig(path, defaultConfig);
  return { config, warnings: warnings.map((warning) => warning.replace(path, 'FILE')) };
}

const SAMPLE = 'prefix = "C-a"\nmouse = false\nscrollback = 500\ncolours = "256"\npass_env = ["A"]\n';

test.for([
  ['a BOM and CRLF', `\ufeff${SAMPLE.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${SAMPLE}`, 'utf16le')],
  ['bare CR', SAMPLE.replaceAll('\n', '\r')],
  ['no-break spaces', SAMPLE.replaceAll(' ', '\u00a0')],
  ['values of a near type', 'prefix = "C-a"\nmouse = "Off"\nscrollback = "500"\ncolours = 256\npass_env = "A"'],
])('a config with %s reads the same', async ([, content]) => {
  const config = { ...defaultConfig, prefix: 'C-a', mouse: false, scrollback: 500, colours: '256', pass_env: ['A'] };
  expect(await load(content)).toEqual({ config, warnings: [] });
});

test('each fault is named with its line, and the rest of the file holds', async () => {
  const { config, warnings } = await load(
    'prefx = "C-a"\nscrollback = "lots"\nmouse = false\n[worktrees]\nshell = "zsh"',
  );
  expect(config).toEqual({ ...defaultConfig, mouse: false });
  expect(warnings.sort()).toEqual([
    'FILE:1: prefx: unknown setting. Did you mean "prefix"?',
    'FILE:2: scrollback: expected number, received string. It is ignored.',
    'FILE:5: worktrees.shell: unknown setting. It belongs above the first [table].',
  ]);
});

test('a file that cannot be read still keeps its sandbox on', async () => {
  expect((await load('sandbox = true\nprefix = C-a')).config).toEqual({ ...defaultConfig, sandbox: true });
  expect((await load('# sandbox = true\nprefix = C-a')).config).toEqual(defaultConfig);
});

test('a broken config keeps nobody from attaching, and a mended one needs no restart', async ({ canopy }) => {
  await canopy.shell('one');
  canopy.configure('\nprefix = C-a');
  const ui = await canopy.open();
  await ui.shows('config.toml:2');
  canopy.configure('prefix = "Ctrl+A"');
  await ui.prefix(':');
  await ui.type('reload-config\r');
  await ui.shows('has been read again');
  await ui.type('\x01d');
  await ui.shows('Detached');
});

test('~ in a path is the home', async ({ canopy }) => {
  canopy.configure('[worktrees]\ndirectory = "~/trees"');
  expect((await canopy.json(['new', 'a'])).cwd).toBe(join(canopy.home, 'trees/a'));
});
