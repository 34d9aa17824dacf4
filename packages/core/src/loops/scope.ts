import type { ParsedCall, ParsedResult } from '../calls/index.ts'
import { BoundedMap, combineHashes, hashText } from '../utils/index.ts'

const MAX_JOB_COUNT = 1000
const MAX_FILE_COUNT = 4000
/** All scripts that the agent writes and runs are one check, whatever their names. */
const OWN_SCRIPT_DIGEST = hashText('own script')

/** What a call's identity depends on besides its arguments: the working directory, jobs, and the agent's own files. */
export class CallScope {
  #directoryDigest = 0
  /** By job id: a digest of the call that started the job. */
  readonly #jobOrigins = new BoundedMap<number, string>(MAX_JOB_COUNT)
  /** By `nameDigest`: whether the agent has written the file whole. */
  readonly #files = new BoundedMap<boolean>(MAX_FILE_COUNT)

  /** Returns `call` with digests that differ between directories, and are equal for the restarts of one job. */
  resolveCall(call: ParsedCall): ParsedCall {
    const { jobId, normalized } = call
    const salt = jobId === undefined ? this.#directoryDigest : (this.#jobOrigins.get(jobId) ?? hashText(jobId))
    const addSalt = (digest: number) => combineHashes(digest, salt)
    return {
      ...call,
      digest: addSalt(call.digest),
      writeDigest: addSalt(call.writeDigest),
      checkDigest: addSalt(
        call.checkDigest !== call.digest && this.#usesOwnFile(call) ? OWN_SCRIPT_DIGEST : call.checkDigest,
      ),
      normalized: { ...normalized, digest: addSalt(normalized.digest), shapeDigest: addSalt(normalized.shapeDigest) },
    }
  }

  #usesOwnFile({ namedFiles, writtenFiles }: ParsedCall): boolean {
    return namedFiles.some(
      (name) => this.#files.get(name) || writtenFiles.some((file) => file.isOverwrite && file.nameDigest === name),
    )
  }

  /**
   * Returns whether `call` is the first to write or read one of its files.
   * @param copyIndex Distinguishes the identical jobs that one message starts.
   */
  addResult(call: ParsedCall, { features, startedJobId, directory }: ParsedResult, copyIndex: number): boolean {
    if (features.isError) return false
    if (directory !== undefined) this.#directoryDigest = hashText(directory)
    if (startedJobId !== undefined) this.#jobOrigins.set(startedJobId, combineHashes(call.digest, copyIndex))
    const readFiles = call.readsFiles ? call.namedFiles.map((nameDigest) => ({ nameDigest, isOverwrite: false })) : []
    let hasNewFile = false
    for (const { nameDigest, isOverwrite } of [...call.writtenFiles, ...readFiles]) {
      const wasOverwritten = this.#files.get(nameDigest)
      this.#files.set(nameDigest, wasOverwritten || isOverwrite)
      hasNewFile ||= wasOverwritten === undefined
    }
    return hasNewFile
  }
}
