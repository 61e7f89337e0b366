import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const imports = (path) => `import { value } from '${path}';\nexport const other = value;\n`;
const importsType = (path) => `import type { Value } from '${path}';\nexport type Other = Value;\n`;

/** Lints these files of src with the project's own rules. Returns the complaints, each as "file: message". */
function lint(files) {
  const folder = mkdtempSync(join(tmpdir(), 'canopy-imports-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ['biome.json', 'imports.grit', '.gitignore']) copyFileSync(join(ROOT, name), join(folder, name));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, 'src', name)), { recursive: true });
    writeFileSync(join(folder, 'src', name), text);
  }
  const args = ['lint', '--reporter=json', '--max-diagnostics=none', 'src'];
  const { stdout } = spawnSync(join(ROOT, 'node_modules/.bin/biome'), args, { cwd: folder, encoding: 'utf8' });
  const errors = JSON.parse(stdout).diagnostics.filter(({ severity }) => severity === 'error');
  return errors.map(({ location, message }) => `${location.path.slice('src/'.length)}: ${message}`).sort();
}

const eachSays = (files, message) =>
  Object.keys(files)
    .sort()
    .map((name) => expect.stringMatching(`^${name}: .*${message}`));

test.for(['host', 'tui'])('the core of the %s cannot import a feature, or even its types', (end) => {
  const files = {
    [`${end}/core/a.ts`]: imports('../features/one/index.ts'),
    [`${end}/core/deep/b.ts`]: importsType('../../features/one/index.ts'),
    [`${end}/core/c.ts`]: "export const later = import('../features/one/index.ts');\n",
  };
  expect(lint(files)).toEqual(eachSays(files, 'Core never imports a feature'));
});

test.for(['host', 'tui'])('a feature of the %s reaches another only through its index.ts', (end) => {
  const wrong = {
    [`${end}/features/one/a.ts`]: imports('../two/inside.ts'),
    [`${end}/features/one/deep/b.ts`]: importsType('../../two/deep/index.ts'),
    [`${end}/features/one/c.ts`]: imports('../../features/two/inside.ts'),
  };
  const right = {
    [`${end}/features/one/d.ts`]: imports('../two/index.ts'),
    [`${end}/features/one/deep/e.ts`]: imports('../sibling/file.ts'),
    [`${end}/features/one/f.ts`]: imports('../../core/deep/file.ts'),
  };
  expect(lint({ ...wrong, ...right })).toEqual(eachSays(wrong, 'only through'));
});

test.for(['host', 'tui'])('two features of the %s cannot import each other', (end) => {
  const files = {
    [`${end}/features/one/index.ts`]: imports('./inside.ts'),
    [`${end}/features/one/inside.ts`]: imports('../two/index.ts'),
    [`${end}/features/two/index.ts`]: imports('../one/index.ts'),
  };
  expect(lint(files)).toEqual(eachSays(files, 'cycle'));
});

test('imports between the top-level folders run one way', () => {
  const wrong = {
    'host/a.ts': imports('../tui/run.ts'),
    'tui/features/one/a.ts': importsType('../../../host/core/host.ts'),
    'tui/features/one/deep/a.ts': imports('../../../../panes/pty.ts'),
    'commands/a.ts': imports('../cli/main.ts'),
    'client/a.ts': imports('../host/main.ts'),
    'protocol/requests/a.ts': imports('../../client/connect.ts'),
    'terminal/a.ts': imports('../protocol/wire.ts'),
  };
  const right = {
    'cli/a.ts': imports('../tui/run.ts'),
    'client/b.ts': imports('../protocol/wire.ts'),
    'host/b.ts': imports('../client/connect.ts'),
    'tui/features/one/b.ts': imports('../panes/index.ts'),
  };
  expect(lint({ ...wrong, ...right })).toEqual(eachSays(wrong, 'one way'));
});
