import { expect, test } from 'vitest'
import { formatEditorText } from '../../src/host/editor.ts'

test.for([
  ['first\nsecond', 'first\n\nsecond'],
  ['![x](a.png) <img> `a` *b*', '!\\[x\\](a.png) \\<img> \\`a\\` \\*b\\*'],
  ['src/__init__.py, my_file.py', 'src/\\_\\_init\\_\\_.py, my_file.py'],
  ['C:\\Users\\.dsh', 'C:\\\\Users\\\\.dsh'],
])('%j is literal text in Markdown', ([text, expected]) => expect(formatEditorText(text)).toBe(`\n\n${expected}\n\n`))
