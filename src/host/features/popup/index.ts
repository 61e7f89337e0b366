import { UserError } from '../../../store/errors.ts';
import type { Host } from '../../core/host.ts';
import type { Context } from '../../core/socket/context.ts';
import { registerEditors } from './editor.ts';
import type { Popup } from './popup.ts';
import { registerUserPopups } from './user-popups.ts';

export { editFile, filesBeingEdited } from './editor.ts';
export { Popup } from './popup.ts';
export { surroundingsOf } from './surroundings.ts';
export { type RunOptions, runTerminalCommand } from './terminal-command.ts';

declare module '../../core/host.ts' {
  interface HostEvents {
    popupStarted: [popup: Popup];
    /** A terminal command is being made to end. */
    commandEnding: [ended: Promise<unknown>];
  }
}

export function register(host: Host): void {
  const popups = new Map<string, Popup>();
  host.on('popupStarted', (popup) => {
    popups.set(popup.id, popup);
    void popup.closed.then(() => popups.delete(popup.id));
  });

  host.on('restartAsked', (objections) => {
    if ([...popups.values()].some((popup) => popup.preventsRestart))
      objections.push('An editor or a command is open in a popup, and would be ended. Finish it first.');
  });

  /** Returns nothing for a popup that has ended, since keys may still be on their way to it. */
  const ownPopup = (id: string, { client }: Context): Popup | undefined => {
    const popup = popups.get(id);
    if (popup && !popup.admits(client)) throw new UserError('That popup belongs to another client.');
    return popup;
  };
  host.handle('popup.input', ({ id, event }, context) => ownPopup(id, context)?.input(event, context.client));
  host.handle('popup.write', ({ id, base64 }, context) =>
    ownPopup(id, context)?.pty.write(Buffer.from(base64, 'base64')),
  );
  host.handle('popup.resize', ({ id, size }, context) => ownPopup(id, context)?.resize(size, context.client));
  registerEditors(host);
  registerUserPopups(host);

  // Stopping the host cancels every command. It waits for them to end, since ending them takes the worker.
  let endings: Promise<unknown> = Promise.resolve();
  host.on('commandEnding', (ended) => {
    endings = Promise.allSettled([endings, ended]).then(() => {});
  });
  host.hook('stopping', () => new Promise(setImmediate).then(() => endings));
}
