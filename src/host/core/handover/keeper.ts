// The keeper is a /bin/sh that holds a copy of every pty's master and of the host's listening socket. When the host
// dies, no pane hangs up and no client is refused, and the keeper starts another host, which inherits them all.
//
// A descriptor can be given to a process only as it starts. So whenever one is opened or closed, the host starts a new
// keeper, which relieves the old one. The new one holds the old one's pipe open until it has said so, which means that
// whenever the host dies, exactly one of them starts the next.

import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, writeSync } from 'node:fs';
import { KEEPER_NAME } from '../../../client/host-processes.ts';
import { nodePty } from '../../../panes/native-pty.ts';
import { terminals } from '../../../panes/pty.ts';
import { descriptorOf } from '../../../runtime/direct-io.ts';
import { heapFlags } from '../../../runtime/heap.ts';
import { paths } from '../../../store/paths.ts';
import { log, logDescriptor } from '../log.ts';
import {
  FIRST_KEPT_DESCRIPTOR,
  HANDOVER_VERSION,
  inherited,
  KEPT_FILES,
  type KeptFiles,
  type Manifest,
} from './inheritance.ts';

/** A host that has lived this long did not die young. */
const STEADY_MS = 3000;
/** The seconds before the next start, by how many hosts in a row have died young. */
const PAUSES = [0, 0, 0.1, 0.2, 0.4, 0.8, 1];
const RETRY_MS = 1000;

const placeOf = (name: keyof KeptFiles) => FIRST_KEPT_DESCRIPTOR + KEPT_FILES.indexOf(name);

/** Runs the keeper's copy of the host's bundle as if it were still in its package. */
const REVIVAL = `const fs = require('fs'), [, , file] = process.argv, source = Buffer.alloc(fs.fstatSync(${placeOf('host')}).size);
fs.readSync(${placeOf('host')}, source, 0, source.length, 0);
require('vm').compileFunction(source.toString('latin1'), ['module', 'require', '__filename', '__dirname'], { filename: file })(
  {}, require('module').createRequire(file), file, require('path').dirname(file));`;

/**
 * Descriptor 3 leads to the keeper that this one relieves. A keeper that has started a host is relieved through that
 * host's standard output. A host that dies before then has failed to start, and is tried again less and less often.
 * A long pause is taken a second at a time, so that `restart-host` need not wait for its end.
 */
const SCRIPT = `trap '' HUP PIPE
read -r key || exit
echo relieved 2>/dev/null >&3
exec 3>&-
(umask 077; echo $$ >"$KEEPER_PID_FILE") 2>/dev/null
while read -r word; do
  case $word in
  relieved) exit ;;
  steady) KEEPER_PAUSE=0 KEEPER_CRASHES=0 ;;
  esac
done
start() {
  said=$(KEEPER_KEY=$key KEEPER_PID=$$ exec /bin/sh -c '{ echo $$ >"$KEEPER_HOST_FILE"; } 2>/dev/null; exec "$@"' sh "$@" </dev/null)
  case $said in *relieved*) exit ;; esac
}
set -- "$KEEPER_PAUSE" 0.1 0.2 0.5 1 '1 1' '1 1 1 1' '1 1 1 1 1 1 1 1'
while :; do
  for seconds in $1; do
    [ "$seconds" = 0 ] || [ -s "$KEEPER_NEXT" ] || PATH=$PATH:/usr/bin:/bin sleep "$seconds"
  done
  [ $# = 1 ] || shift
  if [ -s "$KEEPER_NEXT" ]; then
    next=$(PATH=$PATH:/usr/bin:/bin cat "$KEEPER_NEXT")
    : >"$KEEPER_NEXT"
    KEEPER_FELL_BACK=no
    eval "start $next"
    KEEPER_FELL_BACK=yes
  fi
  for node in "$KEEPER_NODE" /dev/fd/${placeOf('node')} node; do [ -x "$node" ] && break; done
  start "$node" ${heapFlags(2).join(' ')} -e "$KEEPER_REVIVAL" -- --be-host-again "$KEEPER_BUNDLE"
done`;

export interface Holdings extends Pick<Manifest, 'lock'> {
  files: KeptFiles;
  key: Buffer;
}

const pipeTo = (child: ChildProcess) => descriptorOf(child.stdin);

function tell(child: ChildProcess | undefined, line: string): void {
  try {
    const pipe = child && pipeTo(child);
    if (pipe !== undefined) writeSync(pipe, `${line}\n`);
  } catch {
    // That keeper has died, and its exit will be noticed.
  }
}

/** The host's side: it sees to it that there is always one keeper, which holds what the host holds. */
export class Keeper {
  private child: ChildProcess | undefined;
  /** The keeper that started this host, until it is relieved. */
  private starter = inherited?.keeper;
  private dismissed = false;

  /** `crashes` counts the hosts in a row that have just crashed. `onLost` asks for another call of `replace`. */
  constructor(
    private crashes: number,
    private readonly onLost: () => void,
  ) {
    setTimeout(() => {
      this.crashes = 0;
      tell(this.child, 'steady');
    }, STEADY_MS).unref();
  }

  /** Returns whether a new keeper has taken over. If none has, the old one stays. */
  replace(holdings: Holdings): boolean {
    if (this.dismissed) return false;
    try {
      const child = this.start(holdings);
      tell(child, holdings.key.toString('hex'));
      this.endCurrent();
      this.child = child;
      child.on('exit', () => this.lose(child));
      return true;
    } catch (error) {
      log(error);
      setTimeout(this.onLost, RETRY_MS).unref();
      return false;
    }
  }

  /** From now on the host's end is final. */
  dismiss(): void {
    this.dismissed = true;
    this.endCurrent();
  }

  private start({ files, lock }: Holdings): ChildProcess {
    const kept = KEPT_FILES.map((name) => files[name]);
    const keep = (descriptor: number) => FIRST_KEPT_DESCRIPTOR + kept.push(descriptor) - 1;
    const manifest: Manifest = {
      version: HANDOVER_VERSION,
      lock,
      ptyFolder: nodePty().folder,
      files: Object.fromEntries(KEPT_FILES.map((name) => [name, placeOf(name)])) as KeptFiles,
      terminals: [...terminals.open].map(({ master, waiter, ...terminal }) => ({
        ...terminal,
        master: keep(master),
        waiter: waiter === null ? null : keep(waiter),
      })),
    };
    const nobody = openSync('/dev/null', 'w');
    const predecessor = this.starter ? 1 : ((this.child && pipeTo(this.child)) ?? nobody);
    try {
      const child = spawn('/bin/sh', ['-c', 'eval "$KEEPER_SCRIPT"', KEEPER_NAME], {
        cwd: '/',
        detached: true,
        stdio: ['pipe', 'ignore', logDescriptor(), predecessor, ...kept],
        env: {
          ...process.env,
          KEEPER_SCRIPT: SCRIPT,
          KEEPER_MANIFEST: JSON.stringify(manifest),
          KEEPER_REVIVAL: REVIVAL,
          KEEPER_NODE: process.execPath,
          KEEPER_BUNDLE: __filename,
          KEEPER_NEXT: paths.nextHost,
          KEEPER_PID_FILE: paths.keeperPid,
          KEEPER_HOST_FILE: paths.pid,
          KEEPER_CRASHES: `${this.crashes}`,
          KEEPER_PAUSE: `${PAUSES[this.crashes] ?? PAUSES.at(-1)}`,
          KEEPER_FELL_BACK: 'no',
        },
      });
      child.on('error', log).stdin?.on('error', () => {});
      if (child.pid === undefined)
        throw new Error('Could not start a keeper. Until one starts, a crash may end panes.');
      return child;
    } finally {
      closeSync(nobody);
    }
  }

  private endCurrent(): void {
    const { child, starter } = this;
    this.child = this.starter = undefined;
    child?.kill('SIGKILL');
    if (starter === process.ppid) process.kill(starter, 'SIGKILL');
  }

  private lose(child: ChildProcess): void {
    if (this.child !== child) return;
    this.child = undefined;
    log(`The keeper, process ${child.pid}, has ended. Another takes its place.`);
    // One that ends by itself would do so again at once.
    if (child.signalCode) this.onLost();
    else setTimeout(this.onLost, RETRY_MS).unref();
  }
}
