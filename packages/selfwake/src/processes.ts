import { getErrorCode } from '@dsh-bridle/core/utils'

export function isProcessRunning(pid: number): boolean {
  try {
    // Signal 0 only tests whether `pid` exists.
    return process.kill(pid, 0)
  } catch (error) {
    return getErrorCode(error) === 'EPERM'
  }
}
