// The build puts this in the place of Intl.Segmenter. Making a real one takes tens of milliseconds, and several
// libraries make one as they load; most text has no clusters and never needs it.

/** Latin, punctuation, symbols, box drawing and ideographs, without marks, joiners or a carriage return. */
const UNCLUSTERED = /^[\0-\x0c\x0e-\u02ff\u2010-\u2027\u2030-\u205e\u2190-\u2bff\u4e00-\u9fff]*$/;

const { Segmenter } = Intl;
/** @type {Intl.Segmenter | undefined} */
let real;

class QuickSegmenter {
  /** @param {string} input */
  segment(input) {
    if (!UNCLUSTERED.test(input)) {
      real ??= new Segmenter();
      return real.segment(input);
    }
    const segments = input.split('').map((segment, index) => ({ segment, index, input }));
    return Object.assign(segments, { containing: (/** @type {number} */ index) => segments[index] });
  }
}

export { QuickSegmenter as 'Intl.Segmenter' };
