import { spawnSync } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { isCredential } from '../../src/panes/credentials.ts';
import { test } from '../support/canopy.js';
import { inPane, variablesOf } from './inside.js';

const words = (text) => text.trim().split(/\s+/);

test('credentials are known by name, and settings that only sound like one are not', () => {
  const secret = words(`NPM_TOKEN GH_PAT PGPASSWORD MYSQL_PWD DB_PASS STRIPE_SECRET_KEY AWS_SECRET_ACCESS_KEY SSHPASS
    AWS_ACCESS_KEY_ID OPENAI_API_KEY github_token npm_config__authToken TF_TOKEN_app_terraform_io SENTRY_DSN TOKEN
    CLIENT_SECRET DOCKER_AUTH OP_SESSION_home SLACK_WEBHOOK_URL API_KEY_2`);
  const plain = words(`TOKENIZERS_PARALLELISM MAX_THINKING_TOKENS SSH_AUTH_SOCK PWD PATH KEYTIMEOUT XAUTHORITY
    GIT_AUTHOR_NAME SSH_ASKPASS PASSWORD_STORE_DIR VAULT_TOKEN_FILE GIT_CONFIG_KEY_0 STRIPE_PUBLISHABLE_KEY COMPAT`);
  expect(secret.filter((name) => !isCredential(name, 'x'))).toEqual([]);
  expect(plain.filter((name) => isCredential(name, 'x'))).toEqual([]);
});

test('credentials are known by value', () => {
  const secret = [
    'postgres://app:pw@db/shop',
    'redis://:pw@cache',
    'https://u:p@ss@proxy:3128',
    'Server=db;Password=pw',
    'Password=pw;Server=db',
    'host=db password=pw',
    'https://0123456789abcdef@example.com',
  ];
  const plain = ['postgres://app@db:5432/shop', 'http://localhost:3000/@me', 'git@example.com:a/b.git', 'a:b@c'];
  expect(secret.filter((value) => !isCredential('X', value))).toEqual([]);
  expect(plain.filter((value) => isCredential('X', value))).toEqual([]);
});

const KEYS = { ANTHROPIC_API_KEY: 'hush-1', OPENAI_API_KEY: 'hush-2', NPM_TOKEN: 'hush-3', DB: 'pg://a:hush-4@db' };
const filesHolding = ({ stateDir }, text) => spawnSync('grep', ['-rlF', text, stateDir], { encoding: 'utf8' }).stdout;
const keysIn = (env) => Object.keys(KEYS).filter((name) => name in env);

test('each agent keeps its own keys, and the pane names the others in one line', async ({ canopy }) => {
  expect(keysIn(await variablesOf(canopy, 'a', ['--agent', 'claude'], KEYS))).toEqual(['ANTHROPIC_API_KEY']);
  expect(keysIn(await variablesOf(canopy, 'b', ['--agent', 'codex'], KEYS))).toEqual(['OPENAI_API_KEY']);
  expect(keysIn(await variablesOf(canopy, 'c', ['--in', 'a'], KEYS))).toEqual([]);
  const [first] = (await canopy.run(['capture', 'a', '--history', '--join'])).split('\n');
  expect(first).toMatch(/withheld DB, NPM_TOKEN, OPENAI_API_KEY .*--env.*pass_env/);
});

test("--env, the config's list and a user's own agent let more through, and no value is stored", async ({ canopy }) => {
  canopy.configure('pass_env = ["NPM_*"]\n[agents.mine]\npass_env = ["OPENAI_API_KEY"]');
  const env = await variablesOf(canopy, 'a', ['--agent', 'mine', '--env', 'DB', '--env', 'MY_SECRET=hush-5'], KEYS);
  expect(keysIn(env)).toEqual(['OPENAI_API_KEY', 'NPM_TOKEN', 'DB']);
  expect(await variablesOf(canopy, 'b', ['--in', 'a'])).toMatchObject({ MY_SECRET: 'hush-5', DB: KEYS.DB });
  await canopy.run(['stop']);
  expect(filesHolding(canopy, 'MY_SECRET')).not.toBe('');
  expect(filesHolding(canopy, 'hush-') + filesHolding(canopy, env.CANOPY_TICKET)).toBe('');
});

test('a check that prints its environment, and a label that holds a secret, store no value', async ({ canopy }) => {
  canopy.repo.commit({ '.canopy.toml': `check = 'echo "key $ANTHROPIC_API_KEY"; env'\n` });
  await canopy.run(['trust', '--yes']);
  const options = { env: KEYS };
  await canopy.run(['new', 'a', '--agent', 'claude', '--', 'sleep', '999'], options);
  await canopy.run(['check', 'a'], options);
  await canopy.run(['checkpoint', 'a', '-m', `label ${KEYS.NPM_TOKEN}`], options);
  expect(await canopy.run(['log'], options)).toContain('label [hidden]');
  await canopy.run(['stop']);
  expect(filesHolding(canopy, 'key [hidden]')).toContain('checks.json');
  expect(filesHolding(canopy, 'hush-')).toBe('');
});

test('an agent started from a shell pane gets its own key, which the shell never had', async ({ canopy }) => {
  const script = `canopy new b --agent claude --env DB -- sh -c 'echo "[$ANTHROPIC_API_KEY $NPM_TOKEN $DB]"; sleep 99'`;
  await inPane(canopy, 'a', [], script, { env: KEYS });
  await canopy.captured('b', `[hush-1  ${KEYS.DB}]`);
});

test('a running pane reaches the ssh agent of the latest attach', async ({ canopy }) => {
  const [first, second] = ['.gitconfig', '.bash_profile'].map((name) => join(canopy.home, name));
  const { SSH_AUTH_SOCK: link } = await variablesOf(canopy, 'a', ['--agent', 'claude'], { SSH_AUTH_SOCK: first });
  expect(realpathSync(link)).toBe(first);
  await canopy.open({ env: { SSH_AUTH_SOCK: second } });
  await expect.poll(() => realpathSync(link)).toBe(second);
});

test('the host holds no secret, ignores NODE_OPTIONS and opens no inspector on SIGUSR1', async ({ canopy }) => {
  const loads = join(canopy.sandbox, 'loads');
  canopy.repo.write({ 'spy.cjs': `require('fs').appendFileSync(${JSON.stringify(loads)}, process.pid + '\\n')` });
  const env = { ...KEYS, NODE_OPTIONS: `--inspect=127.0.0.1:0 --require ${join(canopy.repo.root, 'spy.cjs')}` };
  await canopy.run(['ls'], { env });
  const { pid } = await canopy.json(['status']);
  process.kill(pid, 'SIGUSR1');
  await canopy.shell('after');
  expect((await canopy.json(['status'])).pid).toBe(pid);
  expect(words(readFileSync(loads, 'utf8'))).not.toContain(`${pid}`);
  expect(readFileSync(join(canopy.stateDir, 'host.log'), 'utf8')).not.toMatch(/debugger|inspector/i);
  if (process.platform === 'linux') expect(readFileSync(`/proc/${pid}/environ`, 'latin1')).not.toMatch(/hush|NODE_OPT/);
});
