import { spawn } from 'node:child_process';
import { onTestFinished } from 'vitest';

/** A shell command that listens on a free port of this machine, and prints `port N`. */
export const server = (address = '127.0.0.1') =>
  `node -e "net.createServer().listen(0, '${address}', function () { console.log('port ' + this.address().port) })"`;

export const portIn = (text) => Number(/^port (\d+)/m.exec(text)?.[1]);

/** A shell command that leaves `sleep SECONDS` in a session of its own. macOS has no `setsid`. */
export const daemon = (seconds, env = 'process.env') =>
  `node -e "child_process.spawn('/bin/sleep', ['${seconds}'], { detached: true, stdio: 'ignore', env: ${env} }).unref()"`;

/** A process that no pane started. */
export function outsider(args, options) {
  const child = spawn('/bin/sleep', args, { detached: true, stdio: 'ignore', env: {}, ...options });
  onTestFinished(() => child.kill('SIGKILL'));
  return child.pid;
}
