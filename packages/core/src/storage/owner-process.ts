import { getErrorCode } from '../utils/index.ts'

/** Whether no process has `pid`. False for an invalid `pid`, so that a file with an unknown owner is left alone. */
export function hasProcessExited(pid: number): boolean {
  try {
    // Signal 0 only tests whether `pid` exists.
    process.kill(pid, 0)
    return false
  } catch (error) {
    return getErrorCode(error) === 'ESRCH'
  }
}
