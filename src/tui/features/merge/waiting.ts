import { ASK_FOR_TRUST } from '../../../protocol/project-setup.ts';
import { messageOf } from '../../../store/errors.ts';
import type { App } from '../../core/app.ts';
import { widthOf } from '../../core/compositor/text.ts';
import { CANCEL_KEYS, openDialog } from '../../widgets/dialog.ts';
import { openTrustDialog } from '../setup/index.ts';

type Warned = { warnings: string[] };
type Use<Answer> = (answer: Answer, wanted: boolean) => unknown;

/**
 * Holds the keyboard until the host answers the request just made, so that a late dialog never takes keys that were
 * meant for a pane. Esc cancels the request. `use` is told whether the user is still waiting.
 */
function wait<Answer>(app: App, text: string, request: Promise<Answer>, use: Use<Answer>): void {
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
    .then((answer) => use(answer, wanted))
    .catch((error) => {
      const [cause = '', advice] = messageOf(error).split(ASK_FOR_TRUST);
      if (!wanted || advice === undefined) return app.fail(error);
      app.say(cause.trim(), 'warning');
      return openTrustDialog(app).catch(app.fail);
    });
}

/** Waits for a request that only reads. Its answer is dropped if the user has cancelled. */
export function whenAnswered<Answer>(app: App, text: string, request: Promise<Answer>, use: Use<Answer>): void {
  wait(app, text, request, (answer, wanted) => wanted && use(answer, wanted));
}

/** Waits for a change, and shows its warnings. `use` runs even after a late cancel, but must then open no dialog. */
export function whenDone<Done extends Warned>(app: App, text: string, request: Promise<Done>, use: Use<Done>): void {
  wait(app, text, request, (result, wanted) => {
    for (const warning of result.warnings) app.say(warning, 'warning');
    return use(result, wanted);
  });
}
