import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { agentCatalogue } from '../../src/agents/catalogue.ts';
import { accountVariables } from '../../src/panes/accounts/environment.ts';
import { seedHome } from '../../src/panes/accounts/seed-home.ts';
import { variablesOf } from '../containment/inside.js';
import { test } from '../support/canopy.js';
import { needsProgram } from '../support/needs.js';
import { checkout } from '../support/repo.js';

test("in an account, fish reads the user's config and the keys that it exports are undone", async ({
  canopy,
  skip,
}) => {
  const fish = needsProgram({ skip }, 'fish');
  const config = 'source ~/more.fish\nset -gx ANTHROPIC_API_KEY real\nset -Ux OPENAI_BASE_URL real\n';
  checkout(canopy.home).write({
    'more.fish': 'set -gx GREETING hello\n',
    '.config/fish/config.fish': config,
    '.config/fish/conf.d/keys.fish': 'set -gx OPENAI_API_KEY real\n',
    '.config/fish/functions/mine.fish': 'function mine; echo mine; end\n',
    '.config/fish/fish_variables': '# VERSION: 3.0\nSETUVAR --export GEMINI_API_KEY:real\nSETUVAR colour:red\n',
  });
  const home = join(canopy.sandbox, 'account');
  // Accounts used to have a link to the whole folder.
  mkdirSync(join(home, '.config'), { recursive: true });
  symlinkSync(join(canopy.home, '.config/fish'), join(home, '.config/fish'));
  await seedHome(home, { HOME: canopy.home }, accountVariables(agentCatalogue({})));
  const script =
    'echo $GREETING (mine) $colour $HOME $ANTHROPIC_API_KEY $OPENAI_API_KEY $OPENAI_BASE_URL $GEMINI_API_KEY';
  const env = { HOME: home, PATH: '/usr/bin:/bin', OPENAI_API_KEY: 'own' };
  expect(execFileSync(fish, ['-c', `begin; ${script}; end 2>&1`], { env, encoding: 'utf8' })).toBe(
    `hello mine red ${home} own\n`,
  );
  expect(readFileSync(join(canopy.home, '.config/fish/config.fish'), 'utf8')).toBe(config);
});

/** For each shell, its flag for reading start-up files, and files that set GREETING, export keys and then fail. */
const SHELLS = {
  nu: [
    '-l',
    {
      '.local/share/nushell/vendor/autoload/a.nu': '$env.COPILOT_PROVIDER_API_KEY = "real"\n',
      '.more.nu': 'use ~/.modules/words\n$env.GREETING = $"(words hello) ($env.HOME)"\n',
      '.modules/words/mod.nu': 'export def hello [] { open ~/notes/word }\n',
      'notes/word': 'hello',
      '.config/nushell/env.nu': '$env.ANTHROPIC_API_KEY = "real"\n',
      '.config/nushell/config.nu':
        'source ($nu.home-dir | path join .more.nu)\n$env.OPENAI_API_KEY = "real"\nopen missing\n',
      '.config/nushell/login.nu': '$env.CODEX_HOME = "real"\n',
      '.config/nushell/autoload/zz.nu': '$env.GEMINI_API_KEY = "real"\nopen missing\n',
    },
  ],
  tcsh: [
    '-l',
    {
      '.tcshrc': 'setenv GREETING "hello $home"\nsetenv ANTHROPIC_API_KEY real\nsetenv OPENAI_API_KEY real\n',
      '.login': 'setenv GEMINI_API_KEY real\necho $missing\n',
    },
  ],
  ksh: [
    '-l',
    {
      '.profile': 'export ENV=$HOME/.config/ksh/rc BASH_ENV=$HOME/.config/ksh/rc\n',
      '.config/ksh/rc': 'export GREETING="hello $HOME" ANTHROPIC_API_KEY=real OPENAI_API_KEY=real\nmissing\n',
    },
  ],
};

test.for(Object.keys(SHELLS))(
  'in an account, %s reads its real files and their keys are undone',
  async (name, { canopy, skip }) => {
    const shell = needsProgram({ skip }, name);
    const [flag, files] = SHELLS[name];
    checkout(canopy.home).write(files);
    await canopy.run(['account', 'add', 'work']);
    const home = join(canopy.stateDir, 'accounts/work');
    // Accounts used to have links to these.
    rmSync(join(home, '.config'), { recursive: true, force: true });
    mkdirSync(join(home, '.config'));
    for (const path of ['.config/nushell', '.tcshrc', '.kshrc']) {
      rmSync(join(home, path), { force: true });
      symlinkSync(join(canopy.home, path), join(home, path));
    }
    canopy.install('report', 'env >"$1"; echo reported');
    await canopy.run([
      'new',
      'a',
      '--no-worktree',
      '--account',
      'work',
      '--env',
      'OPENAI_API_KEY=my own',
      '--',
      shell,
      flag,
    ]);
    // A shell may throw away what is typed before its prompt.
    await canopy.captured('a', /missing[\s\S]*[>#$%]( +\d\d\/.*)?$/m);
    await canopy.run(['type', 'a', `${join(canopy.bin, 'report')} seen`, '--enter']);
    await canopy.captured('a', 'reported');
    const seen = canopy.repo.read('seen').split('\n');
    expect(seen.filter((line) => /^(GREETING|HOME|CODEX_HOME|\w+_API_KEY|canopy_\w+)=/.test(line)).sort()).toEqual([
      `GREETING=hello ${canopy.home}`,
      `HOME=${home}`,
      'OPENAI_API_KEY=my own',
    ]);
    for (const [path, text] of Object.entries(files)) expect(checkout(canopy.home).read(path)).toBe(text);
  },
);

test('an account does not inherit ENV if it names a start-up file, and does if it is a word', async ({ canopy }) => {
  await canopy.run(['account', 'add', 'work']);
  const seen = async (name, ENV) =>
    (await variablesOf(canopy, name, ['--no-worktree', '--account', 'work'], { ENV })).ENV;
  expect([await seen('a', join(canopy.home, '.kshrc')), await seen('b', 'staging')]).toEqual([undefined, 'staging']);
});
