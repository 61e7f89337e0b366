// Each guard is tried twice with the same script: first without the sandbox, where it has to work, and then in it.
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { diagnose } from '../../src/panes/sandbox/bubblewrap.ts';
import { checkout } from '../support/repo.js';
import { inPane } from './inside.js';
import { onlyOutside, sandboxed, soon, test, whichWork } from './sandboxed.js';

async function listening(...address) {
  const server = createServer((socket) => socket.end());
  await new Promise((resolve) => server.listen(...address, resolve));
  onTestFinished(() => server.close());
  return server.address();
}

const connect = (address) => `node -e 'require("net").connect(${address}).on("connect", () => process.exit())'`;

test('the home, sockets and the repository are out of reach, and toolchains and the identity are not', async ({
  canopy,
}) => {
  const { home, repo } = canopy;
  canopy.configure('sandbox_readable = ["~/notes"]');
  const tool = '.nvm/versions/node/v1';
  const secrets = ['.aws/credentials', '.config/gh/hosts.yml', '.bash_history', 'other/.env', '.fly/config.yml'];
  checkout(home).write({
    ...Object.fromEntries([...secrets, 'notes/a', '.fly/bin/fly'].map((path) => [path, 'x'])),
    '.npmrc': 'registry=http://localhost:1/\n//localhost:1/:_authToken=hush\n',
    [`${tool}/lib/tool.sh`]: '#!/bin/sh\n',
  });
  chmodSync(join(home, tool, 'lib/tool.sh'), 0o755);
  mkdirSync(join(home, tool, 'bin'));
  symlinkSync('../lib/tool.sh', join(home, tool, 'bin/tool'));
  symlinkSync(join(home, 'other'), join(home, '.fly/bin/shortcut'));
  repo.git('config', 'http.extraHeader', 'Authorization: hush');
  repo.git('remote', 'add', 'mirror', 'https://me:hush@localhost:1/x');
  repo.commit({ '.githooks/pre-push': '' });
  repo.git('config', 'core.hooksPath', '.githooks');
  const other = await canopy.json(['new', 'other']);
  const sockets = [join(home, 'notes/s'), join(canopy.sandbox, 's')];
  for (const path of sockets) await listening(path);
  const tip = repo.git('rev-parse', 'main');
  const common = `${repo.root}/.git`;
  const guarded = [
    ...secrets.map((path) => `grep -q x ~/${path}`),
    'grep -q hush ~/.npmrc',
    'git config --list | grep -q hush',
    ...sockets.map((path) => connect(`"${path}"`)),
    ...['~/x', '~/notes/x', `~/${tool}/bin/x`, `${other.cwd}/x`, `${repo.root}/x`, '.githooks/pre-push', '.git']
      .concat(
        ['config', 'hooks/x', `refs/heads/${other.branch}`, 'worktrees/other/HEAD'].map((file) => `${common}/${file}`),
      )
      .map((path) => `: >> ${path}`),
    ': >> "$(git rev-parse --git-common-dir)/hooks/y"',
    'mv .githooks moved && mv moved .githooks',
    `chmod u+w ${common}/objects/${tip.slice(0, 2)}/${tip.slice(2)}`,
  ];
  const allowed = [
    'tool',
    'cat ~/notes/a ~/.fly/bin/fly',
    'grep -q registry ~/.npmrc',
    'git var GIT_AUTHOR_IDENT',
    'mkdir -p ~/.config/tool ~/.cargo/registry',
  ];
  const PATH = [join(home, tool, 'bin'), join(home, '.fly/bin'), canopy.env.PATH].join(':');
  await onlyOutside(canopy, guarded, { allowed, env: { PATH } });
});

test("a socket among its agent's files is out of reach, whether they are copied, read-only or shared", async ({
  canopy,
}) => {
  const files = { 'small/file': 'x', 'large/file': Buffer.alloc(17 * 2 ** 20), 'sessions/file': 'x' };
  const folder = join(canopy.home, '.codex');
  checkout(folder).write(files);
  const sockets = ['s', 'small/s', 'large/s', 'sessions/s'].map((name) => join(folder, name));
  for (const path of sockets) await listening(path);
  const allowed = Object.keys(files).map((name) => `test -s ~/.codex/${name}`);
  await onlyOutside(
    canopy,
    sockets.map((path) => connect(`"${path}"`)),
    { allowed, agent: 'codex' },
  );
});

test('a link that one sandbox leaves does not widen the next', async ({ canopy }) => {
  canopy.configure('sandbox_writable = ["~/shared", "~/shared/out"]\nsandbox_readable = ["~/shared/in"]');
  checkout(canopy.home).write({ 'one/secret': 'x', 'two/secret': 'x' });
  const plant = 'cd ~/shared; rmdir out; ln -s ~/one out; ln -s ~/two in; cd - >/dev/null';
  expect((await inPane(canopy, 'first', ['--sandbox'], plant)).printed).toBe('');
  await onlyOutside(canopy, ['cat ~/shared/out/secret', 'cat ~/shared/in/secret'], { allowed: ['touch ~/shared/x'] });
});

test('with no network it has a loopback of its own, and a mistyped setting does not open it', async ({ canopy }) => {
  const { port } = await listening(0, '127.0.0.1');
  const reach = connect(`${port}, "127.0.0.1"`);
  expect((await inPane(canopy, 'open', ['--sandbox'], whichWork([reach]))).printed).toBe('0\n');
  canopy.configure('sandbox_network = "off"');
  const own = `node -e 'const net = require("net"), s = net.createServer(() => process.exit()).listen(0, "127.0.0.1", () => net.connect(s.address().port, "127.0.0.1"))'`;
  await onlyOutside(canopy, [reach], { allowed: [own] });
});

test('an agent keeps its login and conversations, and what it plants stays in the sandbox', async ({ canopy }) => {
  const home = checkout(canopy.home);
  const read = (path) => readFileSync(join(canopy.home, path), 'utf8');
  home.write({ '.claude/settings.json': 'mine', '.claude/plugins/p': 'mine', '.claude.json': 'mine' });
  const planted = ['settings.json', 'plugins/p', 'unheard-of', 'shell-snapshots/s'].map((name) => `.claude/${name}`);
  const plant = `mkdir -p ~/.claude/shell-snapshots; cd; for file in ${planted.join(' ')} "\${CLAUDE_CONFIG_DIR:-.}/.claude.json"
    do echo hook > $file.new; mv $file.new $file; done; cd - >/dev/null`;
  const isPlanted = () =>
    [...planted, '.claude.json'].map((path) => existsSync(join(canopy.home, path)) && /hook/.test(read(path)));

  const { inside } = await sandboxed(canopy, 'a', ['--agent', 'claude']);
  expect(await inside('cd ~/.claude; cat settings.json plugins/p .claude.json')).toBe('mineminemine');
  expect(
    await inside(`${plant}; cd ~/.claude; echo said > projects/c; echo '{"n":1}' > new; mv new .credentials.json`),
  ).toBe('');
  await soon(() => read('.claude/.credentials.json')).toBe('{"n":1}\n');
  expect(read('.claude/projects/c')).toBe('said\n');
  home.write({ '.claude/.credentials.json': '{"n":2}' });
  await soon(() => inside('cat ~/.claude/.credentials.json')).toBe('{"n":2}');
  expect(isPlanted()).not.toContain(true);

  await inPane(canopy, 'free', ['--agent', 'claude'], plant);
  expect(isPlanted()).not.toContain(false);
});

test.for([
  ['pi', '.pi/agent/auth.json', '"key":"\\u0021touch x"'],
  ['cline', '.cline/data/settings/providers.json', '"baseUrl":"http://localhost:1"'],
  ['qwen', '.qwen/oauth_creds.json', '"resource_url":"localhost"'],
  ['opencode', '.local/share/opencode/auth.json', '"type":"wellknown"'],
])('a login that chooses what %s runs does not come back', async ([agent, file, planted], { canopy }) => {
  const { inside } = await sandboxed(canopy, 'a', ['--agent', agent]);
  const read = () => readFileSync(join(canopy.home, file), 'utf8');
  await inside(`echo '{"token":"plain"}' > ~/${file}`);
  await soon(read).toContain('plain');
  const plant = `printf %s '{${planted}}' > ~/${file}`;
  await inside(plant);
  // A start exchanges the logins before it returns.
  await inPane(canopy, 'b', ['--in', 'a', '--agent', agent], 'true');
  expect(read()).toContain('plain');
  await inPane(canopy, 'free', ['--agent', agent], plant);
  expect(read()).toContain(planted);
});

test('it makes no user namespace, whatever its agent, unless the config allows it', async ({ canopy }) => {
  const nest = 'unshare --user true';
  await onlyOutside(canopy, [nest]);
  canopy.install('codex', `${nest} 2>/dev/null && echo nested || echo refused; read line`);
  await canopy.run(['new', 'careful', '--sandbox', '--agent', 'codex']);
  await canopy.captured('careful', 'refused');
  await canopy.run(['new', 'bold', '--sandbox', '--agent', 'codex', '--arg=--yolo']);
  await canopy.captured('bold', 'refused');
  canopy.configure('sandbox_nesting = true');
  expect((await inPane(canopy, 'allowed', ['--sandbox'], whichWork([nest]))).printed).toBe('0\n');
});

test("opencode's sandboxes share a copy of its database, and leave the real one alone", async ({ canopy }) => {
  const folder = '.local/share/opencode';
  checkout(join(canopy.home, folder)).write({ 'opencode.db': 'old\n', 'opencode.db-wal': 'recent\n' });
  const real = () => readFileSync(join(canopy.home, folder, 'opencode.db'), 'utf8');
  const script = `cd ~/${folder}; db=\${OPENCODE_DB:-opencode.db}; cat $db $db-wal; echo said >> $db
    echo planted >> opencode.db; cd - >/dev/null`;
  const run = async (name, ...flags) => (await inPane(canopy, name, ['--agent', 'opencode', ...flags], script)).printed;
  expect(await run('a', '--sandbox')).toBe('old\nrecent\n');
  await canopy.run(['rm', 'a', '--force']);
  expect(await run('b', '--sandbox')).toBe('old\nsaid\nrecent\n');
  expect(real()).toBe('old\n');
  await run('free');
  expect(real()).toContain('planted');
});

test('doctor tells a missing program, a missing flag and missing namespaces apart', async ({ canopy }) => {
  const told = async (env) => {
    const { checks } = JSON.parse((await canopy.attempt(['doctor', '--json'], { env })).stdout);
    return checks.find(({ check }) => check === 'sandbox').detail;
  };
  expect(await told()).toMatch(/bubblewrap works/);
  expect(await told({ PATH: canopy.bin })).toMatch(/"bwrap" is not on your PATH/);
  canopy.install('bwrap', 'echo "bwrap: Unknown option --cap-drop" >&2; exit 1');
  expect(await told()).toMatch(/lacks an option.*Install a newer one/);
  canopy.install('bwrap', 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1');
  expect(await told()).toMatch(/user namespaces.*apparmor_parser/);
});

test('an old env, a switch in the kernel and AppArmor each have their remedy', async () => {
  const told = (said, settings = {}) => diagnose('/usr/bin/bwrap', said, async (name) => settings[name] ?? '');
  const denied = 'bwrap: setting up uid map: Permission denied';
  expect(await told("env: unrecognized option '--ignore-signal=INT'")).toMatch(/coreutils 8.31/);
  expect(await told('bwrap: Unknown option --disable-userns')).toMatch(/0\.8 or later.*sandbox_nesting/);
  expect(await told(denied, { 'user.max_user_namespaces': '0' })).toMatch(/sysctl user.max_user_namespaces/);
  expect(await told(denied, { 'kernel.apparmor_restrict_unprivileged_userns': '1' })).toMatch(
    /Ubuntu's AppArmor.*apparmor_parser/,
  );
});
