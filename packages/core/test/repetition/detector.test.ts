import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { RepetitionDetector } from '../../src/repetition/detector.ts'
import { JsonEscapeDecoder } from '../../src/repetition/json-escapes.ts'
import { parseRequestedRepeats } from '../../src/repetition/request.ts'

function streamText(text, { sizes = [20], ...options } = {}) {
  const detector = new RepetitionDetector(options)
  for (let offset = 0, index = 0; offset < text.length; index++) {
    const delta = text.slice(offset, offset + sizes[index % sizes.length])
    offset += delta.length
    const verdict = detector.push(delta)
    if (verdict) return { verdict, offset }
  }
  return undefined
}

const streamWrite = (content, options) =>
  streamText(JSON.stringify({ content }), { blockKind: 'arguments', ...options })

const joinItems = (count, item) => Array.from({ length: count }, (_, index) => item(index + 1)).join('')
const shuffleItems = (pool, count) =>
  joinItems(count, (n) => pool[Math.floor(Math.abs(Math.sin(n * n)) * 1e6) % pool.length])
const createWord = (number) => [...String(number)].map((digit) => 'bcdfghklmn'[digit]).join('a')
const createProse = (count) => joinItems(count, (n) => `The ${createWord(n)} module is loaded after its own settings. `)

const INTRO = 'I looked at the failing test first.\n\n'
const PARAGRAPH =
  'The parser seems to drop the last token. I should look at how the buffer is flushed. But the flush happens on close, so that cannot be the cause.\n\n'
const CHINESE_PARAGRAPH =
  '这个问题可能出在配置文件上。我需要重新检查一下配置，确认端口是否正确。不过配置看起来没有问题。\n\n'
const DOUBTS = ['Wait, that is wrong. ', 'Let me look again. ', 'Hmm, maybe the index is off. ', 'No, it is fine.\n']
const LINE = 'I will always run the tests before I push my work.\n'

const phrases = [
  ['a sentence', 'Let me check the file again. '],
  ['a line', 'I need to fix this\n'],
  ['a list item', '- Check the configuration\n'],
  ['sentences without a space', 'Let me check.'],
  ['a sentence that names code', 'I should call read("src/a.ts") with `limit=5` again. '],
  ['a line that names a file', 'Now let me read src/app.ts:\n'],
  ['a Chinese line that names a file', '让我检查一下 config.yaml 文件\n'],
  ['sentences that quote a log', 'The ERROR is at app.ts:12: I need to look again. '],
  ['a token of the chat template', '</think>\n'],
  ['one word', 'the '],
  ['words and commas', 'very, '],
  [
    'a long clause without a stop',
    'and then we go back to the start of the list to see what was left over from before ',
  ],
  ['Chinese', '让我再检查一下。'],
  ['Chinese clauses', '然后我们再看一下，'],
  ['one Chinese character', '哈'],
  ['Russian', 'Нужно проверить ещё раз. '],
  ['exclamation marks', '!'],
  ['emoji', '😀'],
  ['a short cycle', DOUBTS.join('')],
]

const paragraphs = [
  ['English', PARAGRAPH],
  ['Chinese', CHINESE_PARAGRAPH],
  ['hard-wrapped', PARAGRAPH.replace('look at ', 'look at\n')],
  ['one long sentence', `${joinItems(12, (n) => `the ${createWord(n)} step comes next, `)}and so on.\n\n`],
  ['very long', `${createProse(150)}\n\n`],
  [
    'with numbers',
    'Line 10 looks right to me. Line 25 looks right to me. So the fault must be in the other 3 files, which I have not read.\n\n',
  ],
  ['quoting code', `${PARAGRAPH}\`\`\`js\nbuffer.flush();\nreturn tokens;\n\`\`\`\n\n`],
]

// Each: name, the text before the runaway, the runaway, and how much of it may pass.
const runaways = [
  ['spaces', INTRO, ' '.repeat(5000), 2000],
  ['an include', '```c\n', '#include <sys/time.h>\n'.repeat(200), 1600],
  ['closing tags', '<p>End</p>\n', '</div>\n'.repeat(900), 1600],
  ['a JSON member', '{\n', '  "enabled": true,\n'.repeat(200), 1600],
  ['a Chinese comment', 'class A {\n', '    // 初始化配置并检查参数\n'.repeat(200), 800],
  ['an identifier that grows', 'type A = {\n', joinItems(90, (n) => `  user${'Name'.repeat(n)}: string;\n`), 3300],
  ['one word with near variants', INTRO, shuffleItems([...Array(40).fill('item '), 'iten ', 'item, '], 2000), 3300],
  [
    'filler with an occasional new sentence',
    INTRO,
    joinItems(60, (n) => `${'Okay, go.\n\n'.repeat(15)}Try ${createWord(n)} now.\n\n`),
    1400,
  ],
  [
    'numbered headings over equal code',
    INTRO,
    joinItems(90, (n) => `### Step ${n}\n\n~~~sh\nnpm install --save-dev a_b\n~~~\n\n`),
    2200,
  ],
  ['sentences in random order', INTRO + DOUBTS.join(''), shuffleItems(DOUBTS, 400), 2000],
  ['blank lines', INTRO, '\n'.repeat(5000), 2000],
  ['a loop that starts in mid-sentence', 'So what I think is that ', 'it is '.repeat(900), 2000],
  ['a loop after a restated passage', createProse(80).repeat(2), 'Let me see. '.repeat(900), 2000],
  ['a loop after a long answer', createProse(9000), PARAGRAPH.repeat(9), 1200],
  ['a loop after a closed fence', '```js\nrun()\n```\n', LINE.repeat(200), 2000],
  ['uneven white space', INTRO, shuffleItems(['Try again. ', 'Try again.\n', 'Try  again.\r\n\r\n'], 900), 2000],
  ['a counter', INTRO, joinItems(300, (n) => `Attempt ${n}: I will read the file again. `), 2200],
  ['a Chinese counter', INTRO, joinItems(400, (n) => `第${n}次尝试，我再读一遍文件。`), 2000],
  ['two counters', INTRO, joinItems(300, (n) => `Step ${n} failed, so I go on to step ${n + 1}. `), 2200],
  ['a counter over a cycle', INTRO, joinItems(400, (n) => `Step ${n}: ${DOUBTS[n % 3]}`), 2200],
  ['an endless numbered list', INTRO, joinItems(400, (n) => `${n}. Check the file again.\n`), 3500],
  ['an endless list of notes', INTRO, joinItems(400, (n) => `${n}. Check the file again\n`), 3500],
  ['numbered paragraphs', INTRO, joinItems(40, (n) => `Round ${n}. ${PARAGRAPH}`), 14 * (PARAGRAPH.length + 10)],
  ['sentences in an unclosed fence', '```python\nx = 1\n', 'Wait, that is not right. '.repeat(300), 2000],
  ['paragraphs in an unclosed fence', '```python\nx = 1\n', PARAGRAPH.repeat(20), 1200],
  ['lines in an unclosed fence', '```\n', LINE.repeat(900), 2000],
  ['thinking aloud in comments', '```python\n', '# Wait, this is wrong.\n'.repeat(900), 2000],
  ['a counter in short paragraphs', INTRO, joinItems(300, (n) => `Let me look again (attempt ${n}).\n\n`), 2200],
  ['one line of code without end', '```js\n', 'console.log(value);\n'.repeat(9000), 2000],
  ['zeros without end', 'const table = [', '0, '.repeat(40_000), 1700],
  ['rows of zeros without end', '', '0 0 0 0\n'.repeat(9000), 34_100],
]

const benignCases = [
  ['a short line 30 times', 'I will not talk in class.\n'.repeat(30)],
  ['six equal cards', `<div class="card">\n  <h3>Title</h3>\n  <p>${PARAGRAPH.trim()}</p>\n</div>\n`.repeat(6)],
  [
    'records with one new word each',
    joinItems(200, (n) => `{\n  "name": "${createWord(n)}",\n  "note": "No action is needed for this module."\n},\n`),
  ],
  ['a padded table', joinItems(200, (n) => `| ${n} ${'|'.padEnd(90).repeat(4)}|\n`)],
  ['ordinary prose', createProse(2000)],
  ['four copies of a paragraph', PARAGRAPH.repeat(4) + INTRO],
  ['four copies of one that came up before', PARAGRAPH + createProse(20) + PARAGRAPH.repeat(4)],
  ['the same note under many headings', joinItems(60, (n) => `## ${createWord(n)}\n\n${PARAGRAPH}`)],
  [
    'a chorus',
    'Row on, row on, the tide is turning\nRow on, row on, the lamps are burning\nHome before the rain\n\n'.repeat(8),
  ],
  ['counting', joinItems(5000, (n) => `${n}, `)],
  ['a countdown song', joinItems(99, (n) => `${100 - n} bottles on the wall. Take one down and pass it around.\n`)],
  ['a calculation', joinItems(300, (n) => `${n} squared is ${n * n}. `)],
  ['a times table', joinItems(300, (n) => `7 times ${n} is ${7 * n}. `)],
  ['a Chinese table', joinItems(900, (n) => `| ${n} | 暂无数据。 | 待定 |\n`)],
  ['a matrix', '0 0 0 0 0 0 0 0\n'.repeat(500)],
  ['a log with levels', joinItems(3000, (n) => `[INFO] Processed record ${n}.\n`)],
  ['unfenced code with a counter', joinItems(5000, (n) => `assert.ok(check(${n}));\n`)],
  ['a download log', joinItems(300, (n) => `Downloading chunk ${n}/300\n`)],
  ['a test log', joinItems(300, (n) => `test case_${n} ... ok\n`)],
  ['a progress log', joinItems(300, (n) => `Processing item ${n} of 300...\n`)],
  ['numbered records', joinItems(700, (n) => `${createWord(n % 6)}\nCOMPONENT-${n}\n\n`)],
  ['a ping log', joinItems(300, (n) => `Request timeout for icmp_seq ${n}\n`)],
]

// Data that cannot be told from a runaway.
const confirmableCases = [
  ['an array of zeros', `int table[] = {${'0, '.repeat(4096)}};`],
  ['a plain log with a counter', `\`\`\`\n${joinItems(2000, (n) => `Finished batch ${n}.\n`)}\`\`\`\n`],
  ['a numbered line 100 times', joinItems(100, (n) => `${n}. ${LINE}`)],
  ['a table of equal rows', `| a | b |\n|---|---|\n${'| Not yet known. | n/a |\n'.repeat(500)}`],
  ['comma-separated rows', 'unknown,none,pending\n'.repeat(500)],
  ['tab-separated rows', 'unknown\tnone\n'.repeat(500)],
  ['a drawn grid', '#..........#\n'.repeat(300)],
  ['a log with times', '2024-05-01 10:00:00 The connection was refused. Trying again.\n'.repeat(400)],
  ['a log of warnings', 'npm WARN deprecated This package is no longer supported.\n'.repeat(200)],
  ['a plain log in a fence', `\`\`\`\n${'Waiting for the server to start.\n'.repeat(200)}\`\`\`\n`],
  ['a plain log that is introduced', `This is the output:\n\n${'Waiting for the server.\n'.repeat(200)}`],
  ['a stack overflow', '  File "walk.py", line 4, in walk\n    return walk(node)\n'.repeat(990)],
  ['unfenced code', 'total += step(total)\n'.repeat(500)],
  ['assembly', '    nop\n'.repeat(1024)],
  ['YAML', '- name: example\n  enabled: true\n'.repeat(200)],
  ['YAML with sentences', '- id: x\n  note: Nothing to report. All is well.\n'.repeat(200)],
  ['assigned sentences', 'text += "Nothing to report. All is well."\n'.repeat(200)],
  ['calls with sentences', 'print("Nothing to report. All is well.")\n'.repeat(200)],
  ['shell lines', 'echo "Nothing to report." >> notes.txt\n'.repeat(200)],
  ['a request log', 'GET /health 200 OK\n'.repeat(300)],
  ['JSON', '  {\n    "note": "Nothing to report. All is well."\n  },\n'.repeat(200)],
  ['filler in HTML', `<p>${PARAGRAPH.trim()}</p>\n`.repeat(40)],
  ['an array of words', `const row = [${'null, '.repeat(900)}]`],
  ['minified code', 'a=f(a);'.repeat(900)],
  ['base64', `src="data:image/png;base64,iVBORw0KGgo${'A'.repeat(9000)}"`],
]

describe('text that is cut', () => {
  it.each(phrases)('%s, within its limit, keeping one copy', (_, phrase) => {
    const { verdict, offset } = streamText(INTRO + phrase.repeat(6000 / phrase.length), { sizes: [1] })
    expect(offset - INTRO.length).toBeLessThanOrEqual(phrase.length > 80 && !phrase.includes('.') ? 3200 : 2000)
    expect(verdict.retainedText.trim()).toBe((INTRO + phrase).trim())
    expect(verdict.phrase.slice(0, 60)).toBe(phrase.trim().slice(0, 60))
    expect(Math.abs(verdict.repeatCount - (offset - INTRO.length) / phrase.length)).toBeLessThanOrEqual(2)
  })

  it.each(paragraphs)('a paragraph (%s), by its fifth copy or 1,000 bytes after its first', (_, paragraph) => {
    const copyCount = Math.max(5, Math.ceil(1000 / Buffer.byteLength(paragraph)) + 1)
    const { verdict } = streamText(INTRO + paragraph.repeat(copyCount))
    expect([copyCount - 1, copyCount]).toContain(verdict.repeatCount)
    // A line without letters belongs to the next sentence, which then counts as new once.
    const overlap = paragraph.includes('```') ? 'The parser seems to drop the last token.' : ''
    expect(verdict.retainedText.trim()).toBe((INTRO + paragraph + overlap).trim())
  })

  it.each(runaways)('%s', (_, before, runaway, limit) => {
    const { verdict, offset } = streamText(before + runaway, { sizes: [1] })
    expect(offset - before.length).toBeLessThanOrEqual(limit)
    expect(verdict.retainedText.startsWith(before.trim())).toBe(true)
    expect(verdict.retainedText.length - before.length).toBeLessThan(400)
  })

  it('gives its verdict once', () => {
    const detector = new RepetitionDetector()
    expect(detector.push(PARAGRAPH.repeat(9))).toBeDefined()
    expect(detector.push(PARAGRAPH.repeat(9))).toBeUndefined()
  })
})

describe('text that is not cut', () => {
  it.each(benignCases)('%s', (_, text) => {
    expect(streamText(text)).toBeUndefined()
    expect(streamText(text.replaceAll('\n', '\r\n'))).toBeUndefined()
  })
})

describe('a confirming retry', () => {
  it.each(confirmableCases)('%s passes on the retry, in a reply and in a file', (_, text) => {
    expect(streamText(text).verdict.isConfirmable).toBe(true)
    expect(streamText(text, { isConfirmed: true })).toBeUndefined()
    expect(streamWrite(text, { isConfirmed: true })).toBeUndefined()
  })

  it('is cut at 64,000 bytes', () => {
    const { verdict, offset } = streamText('a,b,c\n'.repeat(20_000), { isConfirmed: true })
    expect([verdict.isConfirmable, Math.floor(offset / 1000)]).toEqual([false, 64])
  })

  it.each([
    ['running prose', PARAGRAPH.repeat(9), 'text'],
    ['white space', '\n'.repeat(9000), 'arguments'],
    ['reasoning', 'a,b,c\n'.repeat(900), 'reasoning'],
  ])('does not confirm %s', (_, text, blockKind) => {
    expect(streamText(text, { blockKind, isConfirmed: true }).verdict.isConfirmable).toBe(false)
  })
})

describe('tool arguments', () => {
  it.each(phrases)('%s is cut within 4,500 characters of content', (_, phrase) => {
    expect(streamWrite(phrase.repeat(4500 / phrase.length))).toBeDefined()
  })

  it.each(benignCases)('%s is not cut', (_, text) => {
    expect(streamWrite(text)).toBeUndefined()
  })

  it('does not cut sentences with a counter', () => {
    expect(streamWrite(joinItems(2000, (n) => `This is line ${n}.\n`))).toBeUndefined()
  })

  it('decodes escape sequences however they are chunked', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), fc.string(), fc.integer({ min: 1, max: 7 }), (wide, ascii, size) => {
        const text = `${wide}\n\\${ascii}`
        const json = JSON.stringify(text).replace(
          /[^ -~]/g,
          (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
        )
        const decoder = new JsonEscapeDecoder()
        const chunks = json.match(new RegExp(`.{1,${size}}`, 'g'))
        expect(chunks.map((chunk) => decoder.decodeChunk(chunk)).join('')).toBe(`"${text}"`)
      }),
      { seed: 1 },
    )
  })
})

describe('requested repetition', () => {
  it.each([
    ['Write this line 100 times.', LINE.repeat(100)],
    ['把这段话抄写二十遍', CHINESE_PARAGRAPH.repeat(20)],
    ['Give me ten copies of the paragraph', PARAGRAPH.repeat(10)],
    ['say "ha" 2,000 times', 'ha '.repeat(2000)],
    ["Output 2000 'ho'", 'ho'.repeat(2000)],
    ['Make a grading sheet for every group', joinItems(24, (n) => `Group ${n}\n\n${PARAGRAPH}`)],
    ['Number the seats from 1 to 300', joinItems(300, (n) => `Seat ${n} is free.\n`)],
  ])('%s: passes, but not unasked or without end', (request, text) => {
    expect(streamText(text, { request })).toBeUndefined()
    expect(streamText(text, { request: 'Fix the 2 failing tests.' })).toBeDefined()
    expect(streamText(text.repeat(9), { request })).toBeDefined()
  })

  it.each([
    ['repeat it fifty times', 50],
    ['Give me two hundred identical lines', 200],
    ['Say it twenty-five times', 25],
    ['hello x100', 100],
    ['重复１００次', 100],
    ['写一百遍', 100],
    ['输出两百行相同的内容', 200],
    ['抄十遍', 10],
    ['给每个小组生成一份评分表', 40],
    ['Повтори 60 раз', 60],
    [`${'pasted text '.repeat(9000)} Print that 80 times.`, 80],
    ['Fix the error on line 500', 0],
    ['This file has 800 lines', 0],
    ['Write tests for this file, which has 800 lines', 0],
    ['第 500 行', 0],
    ['请重写第 500 行', 0],
    ['It failed 500 times. Write a fix.', 0],
    ['I need a fix, it failed 500 times', 0],
    ['Make the image 1920x1080', 0],
    ['Resize it to 1920 x 1080', 0],
    ['Write tests for each function', 0],
    ['Do not repeat yourself', 0],
  ])('reads the count in case %#', (request, count) => {
    expect(parseRequestedRepeats(request).copyCount).toBe(count)
  })
})

describe('a deferred scan', () => {
  it.for([
    ['cycle', 'text', joinItems(200, (n) => `${n}. Check the configuration file again.\n`)],
    ['cycle', 'reasoning', CHINESE_PARAGRAPH.repeat(40)],
    ['cycle', 'arguments', JSON.stringify(PARAGRAPH.repeat(40))],
    ['compression', 'text', createProse(60) + joinItems(80, (n) => `It is ${'very '.repeat(n)}slow.\n`)],
  ])('does not delay a verdict of the rule %s in %s', ([rule, blockKind, text]) => {
    const { verdict, offset } = streamText(text, { sizes: [1], blockKind })
    expect(verdict.rule).toBe(rule)
    // One large chunk is scanned to its end.
    expect(new RepetitionDetector({ blockKind }).push(text.slice(0, offset - 1))).toBeUndefined()
  })
})

describe('any text', () => {
  const item = fc.oneof(
    fc.constantFrom(
      ...[...phrases, ...paragraphs].map(([, text]) => text.slice(0, 400)),
      '```\n',
      '| a |\n',
      '\n',
      '7',
    ),
    fc.string({ unit: 'grapheme', maxLength: 12 }),
  )
  const texts = fc
    .array(fc.tuple(item, fc.constantFrom(1, 2, 6, 60, 900)), { maxLength: 6 })
    .map((parts) => parts.map(([text, count]) => text.repeat(count)).join(''))
  const chunkings = fc.array(fc.integer({ min: 1, max: 3000 }), { minLength: 1, maxLength: 5 })

  it('gets the same verdict however it is chunked, and what is kept is a well-formed start of it', async () => {
    await fc.assert(
      fc.property(texts, chunkings, (text, sizes) => {
        const verdict = new RepetitionDetector().push(text)
        expect(streamText(text, { sizes })?.verdict).toEqual(verdict)
        expect(streamText(text, { sizes: [1] })?.verdict).toEqual(verdict)
        if (!verdict) return
        expect(text.startsWith(verdict.retainedText)).toBe(true)
        expect(verdict.retainedText.isWellFormed() && verdict.phrase.isWellFormed()).toBe(true)
      }),
      { seed: 1, numRuns: 200 },
    )
  })
})
