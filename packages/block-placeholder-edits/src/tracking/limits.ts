export const TRACKING_LIMITS = {
  /** What one conversation keeps tracked between calls. The least recently named files are dropped first. */
  trackedFileCount: 2000,
  trackedBytes: 64_000_000,
  /** What all conversations hold in memory. Idle conversations release their bytes, and read them again when needed. */
  processBytes: 128_000_000,
  /** What one command may put at risk before it is denied once. */
  riskFileCount: 5000,
  riskBytes: 128_000_000,
  /** What is held for a command that may change files, but is not known to destroy them. */
  speculativeBytes: 32_000_000,
  /** What one conversation keeps of those files after the command. It counts toward `processBytes`. */
  cachedBytes: 36_000_000,
  /** Directory entries visited for one command. */
  entryCount: 100_000,
  /** The size up to which a file that `.gitignore` excludes, such as `.env`, is still held. */
  ignoredFileBytes: 64_000,
} as const
