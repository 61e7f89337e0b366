// These tests look only at the variables that a program is given. None of them starts an agent or a cloud's SDK.
import { execFileSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { agentCatalogue } from '../../src/agents/catalogue.ts';
import { programVariables } from '../../src/host/core/panes/pane-variables.ts';
import { shareKeychain } from '../../src/panes/accounts/seed-home.ts';
import { withholdCredentials } from '../../src/panes/credentials.ts';
import { variablesOf } from '../containment/inside.js';
import { test } from '../support/canopy.js';
import { checkout } from '../support/repo.js';

const agents = agentCatalogue({});
const AWS = { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'hush', AWS_SESSION_TOKEN: 'hush' };
const NETWORK = {
  HTTPS_PROXY: 'http://me:hush@proxy.invalid:3128',
  CLAUDE_CODE_CLIENT_KEY: '/etc/client/key.pem',
  AWS_CONTAINER_CREDENTIALS_FULL_URI: 'http://credentials.invalid/v1',
};

async function withheldFrom({ home }, agent, env, program) {
  const host = { agents, config: { pass_env: [] } };
  return (await programVariables(host, { agent, command: [], ...program }, { HOME: home, ...env })).withheld;
}

test('a Bedrock gateway works, and what was withheld can be seen after the agent has drawn', async ({ canopy }) => {
  const gateway = {
    CLAUDE_CODE_USE_BEDROCK: '1',
    CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1',
    ANTHROPIC_BEDROCK_BASE_URL: 'https://me:hush@gateway.invalid',
    ...NETWORK,
  };
  const env = { ...gateway, GH_TOKEN: 'hush' };
  const { stderr } = await canopy.attempt(['new', 'a', '--no-worktree', '--agent', 'fake'], { env });
  expect(stderr).toContain('pass_env = ["GH_TOKEN"]');
  expect(await variablesOf(canopy, 'b', ['--no-worktree', '--agent', 'claude'], env)).toMatchObject(gateway);
  expect((await canopy.json(['ls'])).map(({ withheld }) => withheld)).toEqual([
    ['ANTHROPIC_BEDROCK_BASE_URL', 'GH_TOKEN'],
    ['GH_TOKEN'],
  ]);
  const ui = await canopy.open();
  await ui.prefix('i');
  await ui.shows(/Withheld from \w: .*GH_TOKEN/);
});

test("an agent gets a cloud's keys when it is set up for that cloud", async ({ canopy }) => {
  const env = { ...AWS, ...NETWORK };
  const azure = { AZURE_CLIENT_ID: 'id', AZURE_CLIENT_SECRET: 'hush' };
  for (const agent of ['claude', 'codex', 'gemini', 'copilot', null])
    expect(await withheldFrom(canopy, agent, { ...env, CLAUDE_CODE_USE_BEDROCK: '0' })).toEqual(Object.keys(AWS));
  for (const [agent, more, program] of [
    ['claude', { ...env, CLAUDE_CODE_USE_BEDROCK: '1', CLAUDE_CODE_CLIENT_KEY_PASSPHRASE: 'hush' }],
    [
      'claude',
      { CLAUDE_CODE_USE_VERTEX: '1', CLAUDE_CODE_SKIP_VERTEX_AUTH: '1', GOOGLE_APPLICATION_CREDENTIALS: '/k' },
    ],
    ['claude', { CLAUDE_CODE_USE_FOUNDRY: '1', ...azure, ANTHROPIC_CUSTOM_HEADERS: 'Authorization: Bearer hush' }],
    ['codex', env, { command: ['codex', '-c', 'model_provider=amazon-bedrock'] }],
    ['gemini', { GOOGLE_GEMINI_BASE_URL: 'https://me:hush@gateway.invalid', GEMINI_CLI_CUSTOM_HEADERS: 'x-key: hush' }],
    ['copilot', { COPILOT_PROVIDER_BASE_URL: 'https://me:hush@gateway.invalid', COPILOT_PROVIDER_API_KEY: 'hush' }],
    ['opencode', { ...env, CLOUDFLARE_GATEWAY_ID: 'id', CLOUDFLARE_API_TOKEN: 'hush' }],
  ])
    expect(await withheldFrom(canopy, agent, more, program), agent).toEqual([]);
});

test("an agent gets the keys that the user's settings call for, and none that they only mention", async ({
  canopy,
}) => {
  checkout(canopy.home).write({
    '.claude/settings.json':
      '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}, "apiKeyHelper": "echo $A_KEY $B_KEY", "x": "C_KEY"}',
    '.codex/config.toml': `model_provider = "amazon-bedrock"\n# env_key = "C_KEY"\nexclude = ["C_KEY"]
      [model_providers.own]\nenv_key = "A_KEY"\nenv_http_headers = { "X-Key" = "B_KEY" }\n`,
    '.config/opencode/opencode.jsonc': '{"apiKey": "{env:A_KEY}", "other": "{env:B_KEY}"}\n// {env:C_KEY}',
  });
  const env = { ...AWS, A_KEY: 'hush', B_KEY: 'hush', C_KEY: 'hush' };
  for (const agent of ['claude', 'codex', 'opencode']) {
    expect(await withheldFrom(canopy, agent, env), agent).toEqual(['C_KEY']);
    expect(await withheldFrom(canopy, agent, env, { sandbox: true }), agent).toEqual(['A_KEY', 'B_KEY', 'C_KEY']);
  }
});

test("logins in a tool's own format are withheld, as are the copies that direnv and mise keep", async ({ canopy }) => {
  const telemetry = { OTEL_EXPORTER_OTLP_HEADERS: 'api-key=hush' };
  const logins = { ...telemetry, DOCKER_AUTH_CONFIG: '{}', BUNDLE_GITHUB__COM: 'me:hush' };
  const plain = { BUNDLE_BUILD__PG: '--with-pg-config=/a:/b', REPO: 'https://organisation@example.com' };
  const state = { DIRENV_DIFF: 'hush', __MISE_DIFF: 'hush', __MISE_SESSION: 'hush' };
  expect(withholdCredentials({ ...logins, ...state, ...plain }, []).env).toEqual(plain);
  expect(await withheldFrom(canopy, 'claude', { ...telemetry, CLAUDE_CODE_ENABLE_TELEMETRY: '1' })).toEqual([]);
});

test('variables that only work together pass or go together', () => {
  expect(withholdCredentials(AWS, ['AWS_SECRET_ACCESS_KEY']).env).toEqual(AWS);
  expect(withholdCredentials({ AZURE_CLIENT_ID: 'id', AZURE_CLIENT_SECRET: 'hush' }, []).env).toEqual({});
  const { env } = withholdCredentials(
    {
      GIT_CONFIG_COUNT: '2',
      GIT_CONFIG_KEY_0: 'http.extraHeader',
      GIT_CONFIG_VALUE_0: 'Authorization: Bearer hush',
      GIT_CONFIG_KEY_1: 'user.name',
      GIT_CONFIG_VALUE_1: 'Kept',
    },
    [],
  );
  const settings = execFileSync('git', ['config', '--list'], { env, cwd: '/', encoding: 'utf8' });
  expect(settings).toContain('user.name=Kept');
  expect(settings).not.toMatch(/hush|extraheader/);
});

test("an account gets no other identity's gateway, inherited or from a start-up file", async ({ canopy }) => {
  await canopy.run(['account', 'add', 'work']);
  checkout(canopy.home).write({ '.bash_profile': 'export ANTHROPIC_BASE_URL=real OPENAI_BASE_URL=real\n' });
  const outside = { ANTHROPIC_BASE_URL: 'real', OPENAI_BASE_URL: 'real', CLAUDE_SECURESTORAGE_CONFIG_DIR: '/real' };
  const flags = ['--no-worktree', '--account', 'work', '--env', 'OPENAI_BASE_URL=own'];
  const env = await variablesOf(canopy, 'a', flags, { ...outside, HTTPS_PROXY: NETWORK.HTTPS_PROXY });
  const script = 'echo "[$ANTHROPIC_BASE_URL$CLAUDE_SECURESTORAGE_CONFIG_DIR] $OPENAI_BASE_URL $HTTPS_PROXY"';
  for (const flag of ['-c', '-lc'])
    expect(execFileSync('bash', [flag, script], { env, encoding: 'utf8' })).toBe(`[] own ${NETWORK.HTTPS_PROXY}\n`);
});

test('for macOS, an account links the keychain and gives Claude Code an entry of its own in it', async ({ canopy }) => {
  const home = join(canopy.sandbox, 'account');
  checkout(canopy.home).write({ 'Library/Keychains/login.keychain-db': '' });
  checkout(home).write({ '.claude.json': 'settings' });
  expect(await shareKeychain(home, { HOME: canopy.home }, agents)).toEqual({
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    GEMINI_FORCE_FILE_STORAGE: 'true',
  });
  expect(readlinkSync(join(home, 'Library/Keychains'))).toBe(join(canopy.home, 'Library/Keychains'));
  expect(readFileSync(join(home, '.claude/.claude.json'), 'utf8')).toBe('settings');
});
