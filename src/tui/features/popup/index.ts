import type { Interrupted } from '../../../client/host-client.ts';
import type { Params, Result } from '../../../protocol/requests/index.ts';
import type { App } from '../../core/app.ts';
import { PopupView } from './popup-view.ts';

const popupsOf = (app: App) => app.overlays.filter((overlay) => overlay instanceof PopupView);

/**
 * Opens the user's editor on the host, and resolves when it has ended. A key's handler must not return this promise,
 * because later keys would wait for it.
 */
export function openEditor<M extends 'editor.file' | 'editor.text'>(app: App, method: M, params: Params<M>) {
  // The popup opens before the host answers, so that what is typed ahead goes to the editor.
  const popup = new PopupView(app, true);
  app.open(popup);
  const edited: Promise<Result<M>> = app.host.request(method, params).catch((error) => {
    const id = popup.screenId;
    if (!(error as Interrupted).wasInterrupted || !id) throw error;
    return app.machine.whenReachable(() => app.host.request('editor.rejoin', { id })) as Promise<Result<M>>;
  });
  return edited.finally(() => app.close(popup));
}

/** Returns the text as the user's editor left it. `name` is the file's, which tells the editor what kind it is. */
export const editText = (app: App, name: string, text: string): Promise<string> =>
  openEditor(app, 'editor.text', { name, text });

/** Shows a pane's history in the user's editor. It resolves once the editor has the keys. */
export async function editHistory(app: App, pane: string): Promise<void> {
  const { lines } = await app.host.request('pane.capture', { pane, history: true, ansi: false, join: true });
  const history = { name: 'history.txt', text: `${lines.join('\n')}\n`, line: lines.length || 1, disposable: true };
  openEditor(app, 'editor.text', history).catch(app.fail);
}

export function register(app: App): void {
  const arrive = () => {
    app.host.tell('popup.rejoin', {});
    // A failure here only means that there is no editor to show, which is not worth a notice.
    app.host.request('editor.share', {}).catch(() => {});
  };
  arrive();
  app.on('view', (before) => before.project.root !== app.view.project.root && arrive());
  app.on('shown', arrive);
  app.host.on('popupOpened', (info) => {
    const opened = info.fullWindow && popupsOf(app).find(({ screenId = info.id }) => screenId === info.id);
    const popup = opened || new PopupView(app);
    popup.connect(info);
    // A command's prompt must not take keys from an editor that the user has opened meanwhile.
    const editors = info.fullWindow ? [] : popupsOf(app).filter(({ opaque }) => opaque);
    const shielded = app.overlays.filter(({ spansMachines }) => spansMachines && app.machine.remote);
    for (const overlay of [popup, ...editors, ...shielded]) {
      app.close(overlay);
      app.open(overlay);
    }
  });
  app.resumptions.push(async (request) => {
    // Its own editor stays, or the keys that are meant for that would go to the dialog behind it.
    const others = popupsOf(app).filter((popup) => popup.screenId && !popup.isAwaited);
    for (const popup of others) app.close(popup);
    if (others.some(({ opaque }) => opaque)) await request('editor.share', {});
    await request('popup.rejoin', {});
  });
  app.host.on('popupClosed', ({ id }) => {
    app.screens.delete(id);
    const popup = popupsOf(app).find(({ screenId }) => screenId === id);
    // Its own editor stays until its request is answered, so that no key reaches a field before the edited text.
    if (popup && !popup.isAwaited) app.close(popup);
  });
}
