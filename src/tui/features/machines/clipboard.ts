// A program on another machine can only offer text for the clipboard. The user takes it with a key.
import { counted } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { shorten } from '../../core/compositor/text.ts';
import type { KnownMachine } from '../../core/known-machine.ts';
import type { Tui } from '../../core/tui.ts';

const PREVIEW_COLS = 40;

const offers = new WeakMap<KnownMachine, { text: string; notice: string }>();

const described = (text: string) => `${counted(text.length, 'character')}: ${shorten(text, PREVIEW_COLS, 'end')}`;

export function holdCopies(tui: Tui, machine: KnownMachine): void {
  machine.remote?.on('copyOffered', (text) => {
    if (!machine.isOnScreen) return;
    const key = tui.keymap.hints({ 'accept-copy': '' })[0]?.[0] ?? '"accept-copy"';
    const notice = `${machine.name} offers ${described(text)}\n${key} puts that on your clipboard.`;
    tui.notices.remove(offers.get(machine)?.notice ?? '');
    offers.set(machine, { text, notice });
    tui.app.say(notice);
    // That host's own buffer now has the latest copy.
    if (tui.copied?.from !== machine) tui.copied = undefined;
  });
}

export function acceptCopy(app: App): void {
  const offer = offers.get(app.machine);
  if (!offer) return app.say('No program on another machine has offered text for your clipboard.');
  offers.delete(app.machine);
  app.notices.remove(offer.notice);
  app.copy(offer.text);
  app.say(`Copied ${described(offer.text)}`, 'good');
}
