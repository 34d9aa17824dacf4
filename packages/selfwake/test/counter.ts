// Usage: counter.ts <directory> <iterationCount>. Increments `unanswered` and prints a dot after each commit.
import { INITIAL_STATE } from '@dsh-bridle/core/gates'
import { updateStateFile } from '../src/state-file.ts'
import { stringsByLanguage } from '../src/strings/index.ts'

const [directory, iterationCount] = process.argv.slice(2)
for (let remaining = Number(iterationCount); remaining > 0; remaining--) {
  await updateStateFile(directory, stringsByLanguage.en, ({ state = INITIAL_STATE }) => ({
    ...state,
    unanswered: state.unanswered + 1,
  }))
  process.stdout.write('.')
}
