import { ASK_FOR_TRUST } from '../../../protocol/project-setup.ts';
import { messageOf } from '../../../store/errors.ts';
import type { App } from '../../core/app.ts';
import { widthOf } from '../../core/compositor/text.ts';
import { CANCEL_KEYS, openDialog } from '../../widgets/dialog.ts';
import { openTrustDialog } from '../setup/index.ts';

/**
 * Holds the keyboard until the host answers the request just made, so that a late dialog never takes keys that were
 * meant for a pane. Esc cancels the request.
 */
export function whenAnswered<Answer>(
  app: App,
  text: string,
  request: Promise<Answer>,
  use: (answer: Answer) => unknown,
  /** In its place, if the user cancelled too late to stop the action. It must open no dialog. */
  useLate?: (answer: Answer) => unknown,
) {
  const id = app.host.lastRequest;
  const cancel = () => {
    app.host.cancel(id, id);
    box.close();
  };
  const box = openDialog(app, () => ({
    title: 'Working',
    tone: 'muted',
    cols: Math.max(24, widthOf(text)),
    body: [[{ text, tone: 'muted' }]],
    keys: [{ keys: CANCEL_KEYS, does: 'cancel', run: cancel }],
  }));
  let wanted = false;
  request
    .finally(() => {
      wanted = box.isOpen;
      box.close();
    })
    .then((answer) => (wanted ? use : useLate)?.(answer))
    .catch((error) => {
      const [cause = '', advice] = messageOf(error).split(ASK_FOR_TRUST);
      if (!wanted || advice === undefined) return app.fail(error);
      app.say(cause.trim(), 'warning');
      return openTrustDialog(app).catch(app.fail);
    });
}

/** Shows the warnings that come with a request's result. */
export async function complete<Result extends { warnings: string[] }>(app: App, request: Promise<Result>) {
  const result = await request;
  for (const warning of result.warnings) app.say(warning, 'warning');
  return result;
}
