// A terminal pastes the path of a file that is dropped on it. An agent on another machine needs the file itself.
import { statSync } from 'node:fs';
import { basename, isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { split } from 'shlex';
import { UserError } from '../../../store/errors.ts';
import { expandHome } from '../../../store/paths.ts';
import type { App } from '../../core/app.ts';
import { loadSsh } from './ssh.ts';

const IMAGE = /\.(png|jpe?g|gif|webp|bmp|heic|avif|tiff?)$/i;
const MAX_LENGTH = 16_384;

function imageAt(word: string): string | undefined {
  try {
    const path = word.startsWith('file://') ? fileURLToPath(word) : expandHome(word);
    return isAbsolute(path) && IMAGE.test(path) && statSync(path).isFile() ? path : undefined;
  } catch {
    return undefined;
  }
}

function shellWords(text: string): string[] {
  try {
    return split(text);
  } catch {
    return [];
  }
}

/** Returns the images if the text names nothing else. Terminals quote a path, escape it, give a URL, or leave it bare. */
export function droppedImages(pasted: string): string[] | undefined {
  const text = pasted.trim();
  if (text.length > MAX_LENGTH || !/^['"]?(\/|~\/|file:)/.test(text)) return undefined;
  return [text.split(/[\r\n]+/), shellWords(text)]
    .map((words) => words.map(imageAt))
    .find((images): images is string[] => images.length > 0 && !images.includes(undefined));
}

async function upload(app: App, pane: string, images: string[]): Promise<string[]> {
  const { uploadFile } = await loadSsh();
  const notice = `Uploading ${images.map((image) => basename(image)).join(', ')} to ${app.machine.name}…`;
  const there: string[] = [];
  app.say(notice);
  try {
    for (const image of images) there.push(await uploadFile(app.host, pane, image));
    return there;
  } finally {
    app.notices.remove(notice);
  }
}

/** The agent that would get what is pasted now, directly or from a dialog. */
function receiver(app: App): string | undefined {
  const { overlays, activeWidget, view } = app;
  if (activeWidget) return overlays.at(-1)?.forPane;
  const pane = app.paneAt(view.focused ?? '');
  return pane?.actsAsAgent ? pane.id : undefined;
}

/** Uploads the images that a paste names, and pastes their paths there instead. Returns nothing for any other paste. */
export function uploadDropped(app: App, text: string): Promise<void> | undefined {
  const { tui } = app;
  const pane = receiver(app);
  // A path that was copied from another machine is that machine's choice, and not the user's.
  const isForeign = tui.foreignCopy?.trim() === text.trim();
  const images = pane && !isForeign && droppedImages(text);
  if (!images) return undefined;
  const { waitsGivenUp } = tui;
  app.keys.flush();
  return upload(app, pane, images).then(
    (paths) => {
      const stillWaits = app.activeWidget !== undefined || waitsGivenUp === tui.waitsGivenUp;
      if (!stillWaits || !app.machine.isOnScreen || receiver(app) !== pane)
        throw new UserError(`You have moved on, so this was uploaded but not pasted: ${paths.join(' ')}`);
      const words = paths.map((path) => path.replace(/[^\p{L}\p{N}_./@+,:=-]/gu, '\\$&'));
      app.keys.paste({ type: 'paste', text: words.join(' ') + (text.endsWith(' ') ? ' ' : '') });
      app.keys.flush();
    },
    (error) => {
      // An Enter that follows would send the prompt without its image.
      if (waitsGivenUp === tui.waitsGivenUp) tui.emit('keysAstray');
      throw error;
    },
  );
}
