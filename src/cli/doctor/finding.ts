import { execFile } from 'node:child_process';

export interface Finding {
  check: string;
  /** Only a `problem` keeps canopy from working. A `note` is about something optional. */
  status: 'ok' | 'note' | 'warning' | 'problem';
  detail: string;
  remedy?: string;
}

/** What a program prints, or why it failed. */
export const tryProgram = (file: string, args: string[]): Promise<{ worked: boolean; text: string }> =>
  new Promise((resolve) => {
    execFile(file, args, { timeout: 10_000, cwd: '/' }, (error, stdout, stderr) =>
      resolve({ worked: !error, text: (error ? stderr || error.message : stdout).trim().split('\n')[0] ?? '' }),
    );
  });
