// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** @param {string} path */
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string} command @param {string[]} args */
function run(command, args) {
  const { status } = spawnSync(command, args, { stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(`canopy: "${command} ${args.join(' ')}" failed. Mend the error above and run this again.`);
  process.exit(1);
}

const installing = ['install', 'ci'].includes(process.env.npm_command ?? '');
const outdated = !installing && modified('package-lock.json') > modified('node_modules/.package-lock.json');
if (outdated || !modified('node_modules/esbuild')) {
  // Under `npm pack --silent`, nothing else is printed for as long as the download takes.
  console.error('canopy: downloading the tools that build it. This can take a minute.');
  // `npm install -g GIT_URL` runs this with its own settings inherited, which would install into the global prefix.
  const local = ['--global=false', '--location=project', `--prefix=${process.cwd()}`, '--dry-run=false'];
  run('npm', ['ci', ...local, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
}

const sources = readdirSync('src', { recursive: true }).map((name) => `src/${name}`);
const inputs = [...sources, 'scripts/build.js', 'scripts/quick-segmenter.js', 'package.json', 'package-lock.json'];
if (inputs.some((path) => modified(path) > modified('dist/cli.cjs'))) run(process.execPath, ['scripts/build.js']);

// On the way to `npm install -g GIT_URL`, npm links the package's place to its temporary clone, which it then deletes
// with everything that it had unpacked there. This puts the folder and its dependencies back.
const installed = `${process.env.npm_config_global_prefix}/lib/node_modules/canopy-mux`;
const packingClone = /\/git-clone[^/]*$/.test(process.cwd()) && !process.env._PACOTE_NO_PREPARE_;
if (packingClone && existsSync(installed) && realpathSync(installed) === process.cwd()) {
  rmSync(installed);
  for (const name of ['node-pty', 'node-addon-api']) {
    cpSync(`node_modules/${name}`, `${installed}/node_modules/${name}`, { recursive: true });
  }
}
