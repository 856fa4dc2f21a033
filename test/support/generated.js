// Inputs for the property tests. Few names, so that generated paths often overlap.
import fc from 'fast-check';

/** Checks a property on the same cases each time. `SEED=7` tries others. */
export function holds(...generatorsAndCheck) {
  fc.assert(fc.property(...generatorsAndCheck), { seed: Number(process.env.SEED ?? 1), numRuns: 400 });
}

const joined = (piece, separator, lengths) => fc.array(piece, lengths).map((parts) => parts.join(separator));

export const name = fc.constantFrom('a', 'A', 'ab', '.a', 'é', 'e\u0301', 'a b', '(a)');
export const path = joined(name, '/', { minLength: 1, maxLength: 3 });
/** Anything that someone might type for a path or a pattern. */
export const typed = joined(fc.constantFrom(...'aB/\\.*?[]{},()!+\né |"^$-', '..', '**', 'e\u0301'), '', {
  maxLength: 30,
});

/** The plain definition of "is or lies in", to compare the product's quicker ones with. */
export function liesIn(inner, outer, ignoreCase) {
  const segments = (text) => (ignoreCase ? text.toLowerCase() : text).normalize().split('/');
  return segments(outer).every((segment, at) => segment === segments(inner)[at]);
}
