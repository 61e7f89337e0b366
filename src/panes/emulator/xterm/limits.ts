import { CLIPBOARD_OSC, MAX_CLIPBOARD_OSC_LENGTH } from './clipboard.ts';
import { COUNTED, type Core, IS_CLUSTER, type Line } from './core.ts';

const MAX_REPEATS = 2000;
/**
 * The longest OSC or DCS string. Others need no limit: xterm keeps nothing of an APC, a PM or an SOS, and only 32
 * parameters.
 */
const MAX_STRING_LENGTH = 16 * 1024;
const OSC_ABORTED = 3;
const MAX_CLUSTER_LENGTH = 32;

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

/** An OSC string that grows too long is dropped whole, and the rest of it is skipped. */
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
    if (length <= (osc._id === CLIPBOARD_OSC ? MAX_CLIPBOARD_OSC_LENGTH : MAX_STRING_LENGTH)) return;
    osc.reset();
    osc._state = OSC_ABORTED;
  };
}

/** A DCS string that grows too long is dropped whole, and the rest of it is skipped. */
function limitDcsLength(core: Core): void {
  const dcs = core._inputHandler._parser._dcsParser;
  const [hook, put] = [dcs.hook.bind(dcs), dcs.put.bind(dcs)];
  let length = 0;
  dcs.hook = (identifier, params) => {
    length = 0;
    hook(identifier, params);
  };
  dcs.put = (data, from, to) => {
    length += to - from;
    if (length <= MAX_STRING_LENGTH) put(data, from, to);
    else dcs.reset();
  };
}

let clustersLimited = false;

/** Drops the combining marks that a cell has no room for. Every terminal's lines share the method that this wraps. */
function limitClusters(core: Core): void {
  if (clustersLimited) return;
  clustersLimited = true;
  const prototype: Line = Object.getPrototypeOf(core._bufferService.buffer.lines.get(0));
  const add = prototype.addCodepointToCell;
  prototype.addCodepointToCell = function (column, code, width) {
    const before = (this._data[column * 3] ?? 0) & IS_CLUSTER ? this._combined[column] : undefined;
    add.call(this, column, code, width);
    if (before === undefined) return;
    // `join` makes one flat string, where xterm's `+=` makes a chain with a link for each mark.
    const cluster = [before, String.fromCodePoint(code)].join('');
    this._combined[column] = cluster.length > MAX_CLUSTER_LENGTH ? before : cluster;
  };
}

/** Bounds the time and memory that a program's output can cost. */
export function imposeLimits(core: Core): void {
  limitCounts(core);
  limitOscLength(core);
  limitDcsLength(core);
  limitClusters(core);
}
