export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** By nearest rank. */
export const percentile = (values, rank) =>
  values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1];

export const median = (values) => percentile(values, 50);

/** The median of `count` measurements, taken one after another. */
export async function medianOf(count, measure) {
  const values = [];
  for (let round = 0; round < count; round++) values.push(await measure(round));
  return median(values);
}
