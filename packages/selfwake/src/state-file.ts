import { createHash } from 'node:crypto'
import { copyFile, mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import type { WakeState } from '@dsh-bridle/core/gates'
import { withFileLock, writeFileAtomically } from '@dsh-bridle/core/storage'
import { ignoreMissingFile } from '@dsh-bridle/core/utils'
import type { StoredState } from './environment.ts'
import { readTextFile } from './files.ts'
import { decodeState, encodeReplica, encodeState } from './state-format.ts'
import type { SelfwakeStrings } from './strings/index.ts'

const getReplicaPath = (path: string) => `${path}.replica`

/** Returns '' if the replica is missing or unreadable. */
const readReplicaText = (path: string) => readTextFile(getReplicaPath(path)).catch(() => '')

async function readStateFile(path: string, strings: SelfwakeStrings): Promise<StoredState> {
  const text = await readTextFile(path).catch(ignoreMissingFile)
  if (text === undefined) return { kind: 'missing' }
  const decoded = decodeState(text)
  if (decoded.kind === 'newer') throw new Error(strings.formatNewerState(path, decoded.version))
  if (decoded.kind === 'state') return decoded
  // The content hash prevents a new backup at each tick while the following write keeps failing, as on a full disk.
  const backupPath = `${path}.damaged-${createHash('sha256').update(text).digest('hex').slice(0, 12)}`
  // Copy instead of rename: after a kill before the next write, a missing file would indicate a first run.
  await copyFile(path, backupPath)
  const replica = decodeState(await readReplicaText(path))
  return { kind: 'damaged', backupPath, recoveredState: replica.kind === 'state' ? replica.state : undefined }
}

/** Runs `update` on `state.json` under a cross-process lock, and writes its result atomically unless undefined. */
export async function updateStateFile(
  directory: string,
  strings: SelfwakeStrings,
  update: (stored: StoredState) => WakeState | undefined,
): Promise<void> {
  const path = join(directory, 'state.json')
  await mkdir(directory, { recursive: true, mode: 0o700 })
  await withFileLock(path, async (assertLockHeld) => {
    const state = update(await readStateFile(path, strings))
    if (!state) return
    const options = { temporaryPath: `${path}.new`, beforeRename: assertLockHeld }
    const replicaText = encodeReplica(state)
    if (replicaText !== (await readReplicaText(path)))
      await writeFileAtomically(getReplicaPath(path), replicaText, options)
    await writeFileAtomically(path, encodeState(state), options)
  })
}
