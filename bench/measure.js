const WARM_UP_ROUNDS = 3;

export function percentile(values, share) {
  const sorted = [...values].sort((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))];
}

/**
 * Runs every side once in each round, starting from another each time, and gives each side's median in milliseconds.
 * A side is a function, or `{ before, run }` where `before` is not timed. Both get the round's number.
 */
export async function interleaved(sides, rounds) {
  const entries = Object.entries(sides).map(([name, side]) => ({
    name,
    times: [],
    ...(side.run ? side : { run: side }),
  }));
  for (let round = 0; round < rounds + WARM_UP_ROUNDS; round++) {
    for (const at of entries.keys()) {
      const { before, run, times } = entries[(at + round) % entries.length];
      await before?.(round);
      const start = performance.now();
      await run(round);
      if (round >= WARM_UP_ROUNDS) times.push(performance.now() - start);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, percentile(times, 0.5)]));
}
