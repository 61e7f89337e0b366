import type { CheckResult } from '../../../protocol/project-setup.ts';
import { checkVerdict } from '../../../text/reports.ts';
import type { App } from '../../core/app.ts';
import { Dialog, type DialogView } from '../../widgets/dialog.ts';
import { ScrollingText } from '../../widgets/scrolling-text.ts';
import { GAP } from '../../widgets/stack.ts';

const POLL_MS = 300;
const LOOKS = { running: ['…', 'busy'], passed: ['✓', 'good'], failed: ['✗', 'bad'] } as const;

export async function sendFailure(app: App, target: string): Promise<void> {
  app.say(`Queued the failure for ${(await app.host.request('check.send', { target })).pane}.`, 'good');
}

/** Shows a worktree's check, live while it runs. Closing the panel leaves the check running. */
class CheckPanel extends Dialog {
  private readonly output = new ScrollingText([], { follow: true, minRows: 8, text: ({ text }) => text });
  private result: CheckResult | null = null;
  /** Whether a check that this panel started has yet to end. */
  private running = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    app: App,
    readonly worktree: string,
    private readonly target: string,
  ) {
    super(app);
  }

  private get status(): CheckResult['status'] {
    return this.result?.status ?? 'running';
  }

  protected render(): DialogView {
    const { app, target, result, status, output } = this;
    const [mark, tone] = LOOKS[status];
    const send = () => {
      this.close();
      return sendFailure(app, target);
    };
    return {
      title: `Check ${this.worktree}`,
      tone,
      cols: 120,
      body: [
        [{ text: `${mark} The check ${result ? checkVerdict(result) : 'is starting'}`, tone, bold: true }],
        [result && { text: `$ ${result.command.replaceAll('\n', '; ')}`, tone: 'muted', yields: 'truncate-end' }],
        GAP,
        output,
      ],
      keys: [
        status === 'failed' && { keys: ['s'], does: 'send to the agent', run: send },
        status === 'running'
          ? { keys: ['x'], does: 'stop', run: () => app.host.tell('check.stop', { target }) }
          : { keys: ['r'], does: 'run again', run: () => this.run() },
        this.back(status === 'running' ? 'leave it running' : 'back'),
      ],
      focus: output,
    };
  }

  show(result: CheckResult | null): void {
    if (result?.output !== this.result?.output)
      this.output.lines = (result?.output ?? '').split('\n').map((text) => ({ text }));
    this.result = result;
    clearTimeout(this.timer);
    if (this.status === 'running' && this.isOpen) this.timer = setTimeout(() => this.poll(), POLL_MS).unref();
    this.app.redraw();
  }

  run(): void {
    this.running = true;
    this.show(null);
    this.app.host
      .request('check.run', { target: this.target })
      .finally(() => {
        this.running = false;
      })
      .then((result) => (this.isOpen ? this.show(result) : this.announce(result)), this.giveUp);
  }

  private readonly giveUp = (error: unknown): void => {
    this.close();
    this.app.fail(error);
  };

  private poll(): void {
    const adopt = (result: CheckResult | null) => {
      if (this.status !== 'running') return;
      // Until the new check has begun, the host still answers with the previous result.
      if (this.running) this.show(result?.status === 'running' ? result : this.result);
      else if (result) this.show(result);
      else this.close();
    };
    this.app.host.request('check.get', { target: this.target }).then(adopt, this.giveUp);
  }

  private announce(result: CheckResult): void {
    const [hint] = result.status === 'failed' ? this.app.keymap.hints({ 'send-check': '' }) : [];
    const advice = hint ? ` In its pane, ${hint[0]} sends that to the agent.` : '';
    this.app.say(`The check of ${this.worktree} ${checkVerdict(result)}.${advice}`, hint ? 'bad' : 'plain');
  }
}

/** Runs the check, unless one is running or there is a result for these very files. */
export async function openCheck(app: App, worktree: string, target: string): Promise<void> {
  const result = await app.host.request('check.get', { target });
  const panel = new CheckPanel(app, worktree, target);
  app.open(panel);
  if (result && (result.status === 'running' || !result.stale)) panel.show(result);
  else panel.run();
}
