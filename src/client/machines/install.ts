// Copies the running canopy into the user's home on another machine. It needs no root, registry or compiler there.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, posix } from 'node:path';
import { gzipSync } from 'node:zlib';
import { version } from '../../../package.json';
import { UserError } from '../../store/errors.ts';
import { abridged, shellQuote } from '../../text/words.ts';
import { INSTALL_FOLDER } from '../ssh/bridge.ts';
import type { RemoteShell } from '../ssh/shell.ts';
import { MachineProblem } from './problem.ts';
import type { Survey } from './survey.ts';

const OWN_FILES = /^(package\.json|LICENSE|bin\/(canopy\.js|package\.json)|dist\/[\w-]+\.(cjs|txt))$/;
const PTY_FILES = /^(package\.json|LICENSE|lib\/.*\.js|prebuilds\/(?!win32)[^/]+\/[^/]+)$/;
const PTY_FOLDER = 'node_modules/node-pty';
const EXECUTABLE = /(canopy\.js|spawn-helper)$/;
/** A host that has not been restarted still runs commands from the copy that it came from. */
const COPIES_KEPT = 3;

/** Node does the unpacking, as it is the one program that is known to be there. */
const UNPACK = `
  const fs = require("fs"), path = require("path"), size = Number(process.argv[1]), packed = Buffer.alloc(size);
  for (let at = 0, read; at < size; at += read) if (!(read = fs.readSync(0, packed, at, size - at))) process.exit(1);
  try {
    for (const [name, mode, content] of JSON.parse(require("zlib").gunzipSync(packed))) {
      const file = path.join(process.argv[2], name);
      fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o755 });
      fs.writeFileSync(file, content, { encoding: "base64", mode });
    }
  } catch (error) {
    console.error(error.message);
    try { fs.rmSync(process.argv[2], { recursive: true }); } finally { process.exit(1); }
  }`.replace(/\n */g, ' ');

function filesIn(root: string, folders: string[], wanted: RegExp): string[] {
  const within = (folder: string) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((file) => `${folder}/${file}`);
  const names = [...readdirSync(root), ...folders.flatMap(within)];
  return names.filter((name) => wanted.test(name) && statSync(join(root, name)).isFile()).sort();
}

/** This very build: its bundles, and node-pty with the prebuilds for every system that canopy runs on. */
function ownPackage(): [name: string, mode: number, base64: string][] {
  const root = join(__dirname, '..');
  const pty = dirname(createRequire(import.meta.url).resolve('node-pty/package.json'));
  const sources = [
    ...filesIn(root, ['bin', 'dist'], OWN_FILES).map((name) => [name, join(root, name)] as const),
    ...filesIn(pty, ['lib', 'prebuilds'], PTY_FILES).map((name) => [`${PTY_FOLDER}/${name}`, join(pty, name)] as const),
  ];
  return sources.map(([name, path]) => [name, EXECUTABLE.test(name) ? 0o755 : 0o644, readFileSync(path, 'base64')]);
}

export class Installation {
  readonly folder: string;
  private readonly files = ownPackage();
  private readonly packed = JSON.stringify(this.files);
  /** Two builds may have one version, so the content is part of the name. */
  private readonly build = `${version}-${createHash('sha256').update(this.packed).digest('hex').slice(0, 12)}`;

  constructor(
    private readonly shell: RemoteShell,
    private readonly machine: string,
    private readonly node: Survey['node'],
  ) {
    this.folder = posix.join(node.home, INSTALL_FOLDER);
  }

  /** Whether this very build is what runs there. */
  async isInPlace(): Promise<boolean> {
    const launcher = this.at('canopy');
    const line = `grep -qF ${shellQuote(this.build)} ${launcher} && ${launcher} --version && ${this.loadPty(this.copy)}`;
    return (await this.shell.run(line)).ok;
  }

  /** The copy is tried before the launcher is pointed at it, so a failure leaves what was there working. */
  async install(): Promise<void> {
    const { platform, path } = this.node;
    if (!this.files.some(([name]) => name === `${PTY_FOLDER}/prebuilds/${platform}/pty.node`))
      throw new UserError(
        `canopy's terminal library does not come built for ${platform}. Install canopy on ${this.machine} with npm, which compiles it.`,
      );
    const [node, draft, launcher] = [shellQuote(path), `${this.at('versions')}/.new-$$`, this.at('canopy')];
    const payload = gzipSync(this.packed);
    await this.shell.feed(`${node} -e ${shellQuote(UNPACK)} ${payload.length} ${draft}`, payload).catch((error) => {
      const wasCutOff = error instanceof MachineProblem && error.kind === 'link';
      throw wasCutOff ? error : this.failure(this.shell.stderr.trim().split('\n').at(-1) ?? '');
    });
    const script = [
      '#!/bin/sh',
      `node=${node}`,
      '[ -x "$node" ] || node=node',
      `exec "$node" ${this.copy}/bin/canopy.js "$@"`,
    ];
    const { ok, output } = await this.shell.run(
      [
        this.loadPty(draft),
        `rm -rf ${this.copy}`,
        `mv ${draft} ${this.copy}`,
        `printf '%s\\n' ${script.map(shellQuote).join(' ')} >${launcher}.$$`,
        `chmod 755 ${launcher}.$$`,
        `mv -f ${launcher}.$$ ${launcher} || { rm -rf ${draft} ${launcher}.$$; false; }`,
      ].join(' && '),
    );
    if (!ok) throw this.failure(output);
    // `ln` leaves a canopy of the user's own alone.
    await this.shell.run(`mkdir -p "$HOME/.local/bin"; ln -s ${launcher} "$HOME/.local/bin/"`);
    const old = `ls -t | grep -vxF ${shellQuote(this.build)} | tail -n +${COPIES_KEPT}`;
    await this.shell.run(`cd ${this.at('versions')} && ${old} | while read -r old; do rm -rf "./$old"; done`);
  }

  private get copy(): string {
    return this.at(`versions/${this.build}`);
  }

  /** Returns a path in the folder, as a word for the shell. */
  private at(name: string): string {
    return shellQuote(posix.join(this.folder, name));
  }

  private loadPty(copy: string): string {
    const load = 'try { require(process.argv[1]) } catch (error) { console.error(error.message); process.exit(1) }';
    return `${shellQuote(this.node.path)} -e ${shellQuote(load)} ${copy}/${PTY_FOLDER}`;
  }

  private failure(cause: string): UserError {
    return new UserError(
      `Could not install canopy in ${this.folder} on ${this.machine} (${abridged(cause, 300)}). Check the space and the permissions there.`,
    );
  }
}
