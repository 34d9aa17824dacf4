export { type DetectorOptions, type Repetition, RepetitionDetector } from './detector.ts'
export { type BlockKind, MAX_CONFIRMED_SIZE } from './limits.ts'
