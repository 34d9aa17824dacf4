import { type DetectorOptions, type Repetition, RepetitionDetector } from '@dsh-bridle/core/repetition'

export interface StreamCase {
  id: string
  kind: 'text' | 'reasoning' | 'write'
  request?: string
  text: string
}

const CHUNK_LENGTH = 20

/** Streams `text` as the plugin receives it: a `write` is JSON-escaped. `cutOffset` counts unescaped characters. */
export function detectRepetition({
  kind,
  request = '',
  text,
}: Omit<StreamCase, 'id'>): (Repetition & { cutOffset: number }) | undefined {
  const options: DetectorOptions = { blockKind: kind === 'write' ? 'arguments' : kind, request }
  const detector = new RepetitionDetector(options)
  if (kind === 'write') detector.push('{"content":"')
  for (let offset = 0; offset < text.length; offset += CHUNK_LENGTH) {
    const chunk = text.slice(offset, offset + CHUNK_LENGTH)
    const repetition = detector.push(kind === 'write' ? JSON.stringify(chunk).slice(1, -1) : chunk)
    if (repetition) return { ...repetition, cutOffset: offset + chunk.length }
  }
  return undefined
}

export function replayStream(streamCase: StreamCase): { id: string; cutOffset: number } {
  return { id: streamCase.id, cutOffset: detectRepetition(streamCase)?.cutOffset ?? -1 }
}
