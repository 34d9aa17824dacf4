import type { Selftest, SelftestCase } from '@dsh-bridle/core/host/selftest'
import { findViolatedRule } from './dry-run.ts'
import { id, schema } from './settings.ts'

const functions = Array.from(
  { length: 12 },
  (_, index) =>
    `export function price${index}(cart) {\n  const net = cart.total * ${index}\n  return net + cart.shipping${index}\n}\n`,
)
const files = { 'cart.js': functions.join('\n') }
const head = `${functions[0]}\n`

const createWriteCheck = (content: string) => () => findViolatedRule('write', { file_path: 'cart.js', content }, files)

const cases: SelftestCase[] = [
  {
    name: { en: 'A placeholder in place of code is denied', zh: '用占位注释替换代码会被拒绝' },
    run: createWriteCheck(`${head}// ... existing code ...\n`),
    expected: 'placeholder',
  },
  {
    name: { en: 'So is one in Chinese', zh: '中文占位注释同样会被拒绝' },
    run: createWriteCheck(`${head}// 其余代码保持不变\n`),
    expected: 'placeholder',
  },
  {
    name: { en: 'So is one in a shell heredoc', zh: 'shell heredoc 里的占位注释同样会被拒绝' },
    run: () =>
      findViolatedRule('bash', { command: `cat > cart.js <<'EOF'\n${head}// rest of the file unchanged\nEOF` }, files),
    expected: 'placeholder',
  },
  {
    name: { en: 'A file that stops in mid-function is denied', zh: '在函数中途截断的文件会被拒绝' },
    run: createWriteCheck(files['cart.js'].slice(0, -30)),
    expected: 'cut-off',
  },
  {
    name: { en: 'A write that drops most of a file is denied', zh: '丢掉文件大部分内容的写入会被拒绝' },
    run: createWriteCheck(head),
    expected: 'shrink',
  },
  {
    name: { en: 'An ordinary comment passes', zh: '普通注释可以通过' },
    run: createWriteCheck(`// Rounds as the existing code in tax.js does.\n${files['cart.js']}`),
    expected: null,
  },
]

export const selftest: Selftest<typeof schema.defaults> = { id, schema, cases }
