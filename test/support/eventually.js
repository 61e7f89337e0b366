import { setTimeout as delay } from 'node:timers/promises';

const PATIENCE_MS = 30_000;

/** Resolves with the first truthy result of `check`. A check that throws has not passed yet. */
export async function eventually(check, describe = () => `never held: ${check}`, patienceMs = PATIENCE_MS) {
  const deadline = Date.now() + patienceMs;
  for (let pauseMs = 5; ; pauseMs = Math.min(pauseMs * 1.5, 100)) {
    let failure;
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      failure = error;
    }
    if (Date.now() > deadline) throw new Error(await describe(), { cause: failure });
    await delay(pauseMs);
  }
}
