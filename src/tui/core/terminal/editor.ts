import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../../../store/refusal.ts';

/** Runs the user's editor on the terminal, which the caller has given up. `path` is absolute. */
export async function runEditor(path: string, line?: number): Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const program = editor.split(' ')[0]?.split('/').at(-1) ?? '';
  const atLine = /^(code|codium|cursor)/.test(program)
    ? ['--goto', `${path}:${line}`]
    : /^(hx|helix|subl|zed)$/.test(program)
      ? [`${path}:${line}`]
      : [`+${line}`, path];
  const { spawn } = await import('node:child_process');
  // As with git, the variable is a shell command. The file's name is an argument, and never part of the script.
  const child = spawn('/bin/sh', ['-c', `${editor} "$@"`, 'editor', ...(line ? atLine : [path])], { stdio: 'inherit' });
  const code = await new Promise((resolve, reject) => child.on('exit', resolve).on('error', reject));
  if (code !== 0)
    throw new Refusal(
      `The editor "${editor}" ${code === 127 ? 'was not found' : 'failed'}. Set $EDITOR to one that works.`,
    );
}

/** Opens text in a private temporary file, and returns what is in it afterwards. */
export async function editText(name: string, text: string, line?: number): Promise<string> {
  const { mkdtemp, readFile, rm, writeFile } = await import('node:fs/promises');
  const folder = await mkdtemp(join(tmpdir(), 'canopy-'));
  try {
    const path = join(folder, name);
    await writeFile(path, text, { mode: 0o600 });
    await runEditor(path, line);
    return await readFile(path, 'utf8');
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
