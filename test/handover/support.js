import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BIN } from '../support/canopy.js';

const ROOT = dirname(dirname(BIN));

export const WAYS = {
  'a crash': (canopy) => canopy.crashHost(),
  'restart-host': (canopy) => canopy.run(['restart-host']),
};

/** Installs a copy of the built package under another version number. `run` is its CLI. */
export function installCopy(canopy, version) {
  const folder = join(canopy.sandbox, `canopy-${version}`);
  const ours = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).version;
  cpSync(join(ROOT, 'bin'), join(folder, 'bin'), { recursive: true });
  mkdirSync(join(folder, 'dist'));
  for (const name of ['cli', 'host', 'worker', 'attach', 'client']) {
    const source = readFileSync(join(ROOT, `dist/${name}.cjs`), 'latin1');
    writeFileSync(join(folder, `dist/${name}.cjs`), source.replaceAll(`"${ours}"`, `"${version}"`), 'latin1');
  }
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  const bin = join(folder, 'bin/canopy.js');
  const run = (...args) =>
    new Promise((resolve) =>
      execFile(process.execPath, [bin, ...args], { cwd: canopy.repo.root, env: canopy.env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      ),
    );
  return { folder, bin, host: join(folder, 'dist/host.cjs'), run };
}

/** The numbers of the lines `line N` in a text. */
export const numbersIn = (text) => [...text.matchAll(/^line (\d+)$/gm)].map(([, number]) => Number(number));

export const countTo = (last) => Array.from({ length: last }, (_, index) => index + 1);
