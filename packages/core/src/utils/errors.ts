export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The `code` of a Node.js system error, such as `ENOENT`. */
export function getErrorCode(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code
}

/** A `catch` handler that returns `undefined` if the path does not exist, and rethrows any other `error`. */
export function ignoreMissingFile(error: unknown): undefined {
  const code = getErrorCode(error)
  if (code !== 'ENOENT' && code !== 'ENOTDIR') throw error
}
