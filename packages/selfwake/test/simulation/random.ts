/** A seeded pseudorandom generator (32-bit linear congruential, using the high bits). */
export function createSeededRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1)
  const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32
  return {
    random,
    pickRandom: (choices) => choices[Math.floor(random() * choices.length)],
    randomInteger: (min, max) => Math.floor(min + random() * (max - min)),
  }
}
