import { COUNTED, type Core } from './core.ts';

const MAX_REPEATS = 2000;
const MAX_OSC_LENGTH = 16 * 1024;
const CLIPBOARD_OSC = 52;
const MAX_CLIPBOARD_OSC_LENGTH = 4 * 1024 * 1024;
const OSC_ABORTED = 3;
const MAX_LINKS = 2000;

function limitCounts(core: Core): void {
  const handler = core._inputHandler;
  for (const name of COUNTED) {
    const act = handler[name].bind(handler);
    handler[name] = (csi) => {
      const enough = name.endsWith('Tab') ? core._bufferService.cols : core._bufferService.rows;
      csi.params[0] = Math.min(csi.params[0] ?? 0, name === 'repeatPrecedingCharacter' ? MAX_REPEATS : enough);
      return act(csi);
    };
  }
}

/** One that grows too long is dropped whole, and the rest of it is skipped. */
function limitOscLength(core: Core): void {
  const osc = core._inputHandler._parser._oscParser;
  const [start, put] = [osc.start.bind(osc), osc.put.bind(osc)];
  let length = 0;
  osc.start = () => {
    length = 0;
    start();
  };
  osc.put = (data, from, to) => {
    put(data, from, to);
    length += to - from;
    if (length <= (osc._id === CLIPBOARD_OSC ? MAX_CLIPBOARD_OSC_LENGTH : MAX_OSC_LENGTH)) return;
    osc.reset();
    osc._state = OSC_ABORTED;
  };
}

/** xterm keeps a link until its line scrolls away, even if it has been overwritten. */
function limitLinks(core: Core): void {
  const links = core._oscLinkService;
  const register = links.registerLink.bind(links);
  links.registerLink = (link) => {
    const [oldest] = links._dataByLinkId.size >= MAX_LINKS ? links._dataByLinkId.values() : [];
    for (const marker of [...(oldest?.lines ?? [])]) marker.dispose();
    return register(link);
  };
}

/** Bounds the time and memory that a program's output can cost. */
export function imposeLimits(core: Core): void {
  limitCounts(core);
  limitOscLength(core);
  limitLinks(core);
}
