import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createToolReply } from '../../harness/index.ts'

const FILES = { 'a.txt': 'alpha\n', 'b.txt': 'beta\n' }
export const SUMMARY = 'I kept reading a.txt and am stuck.'
export const TERMINATION_REASON = 'loop-guard ended this turn: `read a.txt` got the same result 4 times.'
export const READ_A = createToolReply('read', { file_path: 'a.txt' })

export const createGuardOptions = (config = {}) => ({ plugins: { 'loop-guard': config }, files: FILES })

/** Returns whether the request is loop-guard's summary request, in either language. */
export const isSummaryRequest = ({ newInput }) => /Do not call any tool|不要再调用工具/.test(newInput)

/** Returns a script that answers with `reply` until the summary request. */
export const createLoopingScript =
  (reply = () => READ_A) =>
  (request) =>
    isSummaryRequest(request) ? { text: SUMMARY } : reply(request)

/** Returns a script that answers with `reply` `count` times, then with text. */
export const createRepeatingScript = (count, reply) => (request) =>
  request.index < count ? reply(request) : { text: 'Done.' }

/** Returns, per request, the loop-guard escalation steps in its `newInput`, joined by "+". */
export const getEscalationSteps = (requests) =>
  requests.map(({ newInput }) =>
    [...newInput.matchAll(/loop-guard (reminder|denied|ended|cut)/g)].map(([, step]) => step).join('+'),
  )

export const readJournalText = (sandbox) =>
  globSync(join(sandbox.home, '**/journal/**/*.jsonl'))
    .map((path) => readFileSync(path, 'utf8'))
    .join('')
