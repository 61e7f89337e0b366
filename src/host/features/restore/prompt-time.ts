// The host and the worker both match prompts to an Enter by their times.

/** How soon after Enter an agent records the prompt. */
const RECORDED_WITHIN_MS = 5000;
/** Enter is noted just after it is sent, and a file's times are coarse, so a prompt may seem to come before it. */
export const EARLY_MS = 500;

/** Whether a prompt that was recorded at this time may be that of an Enter. */
export const followsEnter = (at: number, enteredAt: number): boolean =>
  at > enteredAt - EARLY_MS && at < enteredAt + RECORDED_WITHIN_MS;
