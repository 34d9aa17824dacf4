import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { alignLines } from '../../src/placeholders/align.ts'
import { findNextLine, normalizeLineEndings } from '../../src/placeholders/lines.ts'
import { Source } from '../../src/placeholders/source.ts'
import { getSyntax } from '../../src/placeholders/syntax.ts'

const createSource = (path, text) => new Source(text, getSyntax(path))

function listComments(path, text) {
  const source = createSource(path, text)
  const comments = []
  for (let line = findNextLine(text, 0); line; line = findNextLine(text, line.end)) {
    const { comment } = source.splitLine(line)
    if (comment !== undefined) comments.push(comment)
  }
  return comments
}

const wrapJsx = (children) =>
  `function View() {\n  return (\n    <div>\n      ${children}\n      {/* probe */}\n    </div>\n  )\n}\n`
const wrapVue = (markup) => `<template>\n  ${markup}\n</template>\n<script>\n// probe\n</script>\n`
const createNotebook = (type, source) =>
  JSON.stringify({ cells: [{ cell_type: type, outputs: [{ text: ['# output\n'] }], source }] }, null, 1)

test.for([
  ['a.tsx', wrapJsx('<p>Accepts image/* only</p>')],
  ['a.tsx', wrapJsx('<p>No results :( Press ` or "</p>')],
  ['a.jsx', wrapJsx("<li>1) it's a // b {items.map((item) => <b key={item}>[{item}</b>)}</li>")],
  ['a.js', wrapJsx('<><input accept="image/*" title="a\n(" onClick={() => go(`${a}`)} /></>')],
  ['a.tsx', wrapJsx('<Table<Row<string>> rows={rows}>(</Table>')],
  ['a.tsx', 'const f = <T,>(a: T) => a\nconst g = <T extends U>(a: T) => a < b\ntype H = <T>(a: T) => T // probe\n'],
  ['a.tsx', 'const a = <Input\n  // probe\n  value={1}\n/>\n'],
  ['a.tsx', 'const a = <ul>\n  // probe\n</ul>\n'],
  ['a.ts', 'const a = <Row>value // probe\n'],
  ['a.vue', wrapVue('<textarea v-model="a" @input="(e) => b(e)" />')],
  ['a.vue', wrapVue('<codearea a="b"></codearea><preview ></preview>')],
  ['a.vue', wrapVue('<pre><!-- sample --></pre\n>')],
  ['a.vue', '<script setup generic="T extends Map<K, V>">\nf(/*probe*/)\n</script>\n'],
  ['a.rb', 'A = %r{\\d{3}[(]}\nB = %w[\n  ( #\n]\nC = %r/[(]/\n# probe\n'],
  ['a.php', '<style>\n#top { background: rgb(0, #fff); }\n</style>\n<?php # probe\n'],
  ['a.pm', '# probe\n1;\n__END__\n\n=head1 NAME\n'],
  ['a.md', '> ```\n> <!-- sample -->\n> ```\n<!-- probe -->\n'],
  ['_redirects', '/* /index.html 200\n# probe\n'],
  ['a.sh', 'f() {\n  case $a in\n    b) c ;; # probe\n  esac\n}\n'],
  ['a.m', "function y = f(x)\n  y = x' * [1 2]'; s = '50% ('; % probe\nend\n"],
  ['a.m', '#import <A.h>\nint a = (b\n  % c); // probe\n'],
  ['a.tsx', 'const A = styled.div<{ a: number }>`\n  top: ${a}px;\n  /* probe */\n`\n'],
  ['a.ts', 'const a = html`\n  <p>\n  <!-- probe -->\n`\n'],
  ['a.py', 'q = """\n  SELECT a,\n  -- probe\n  b FROM c\n"""\n'],
  ['a.go', 'const q = `\r\nCREATE TABLE a (\r\n  -- probe\r\n)`\r\n'],
  ['a.rb', 'q = <<~SQL\n  select a\n  -- probe\nSQL\n'],
  ['a.ipynb', createNotebook('code', ['a = "#"\n', '  # probe\n', 'b'])],
  ['a.ipynb', createNotebook('code', 'a = "\\n# text"\n# probe\nb')],
  ['a.ipynb', createNotebook('markdown', ['# Heading\n', '<!-- probe -->'])],
  ['a.js', `/*! license */${'a();'.repeat(1000)}/* probe */`],
])('%s is lexed to its end, and has one comment: %j', ([path, text]) => {
  expect(listComments(path, text)).toEqual(['probe'])
  expect(createSource(path, text).lexResult).toMatchObject({ unclosed: undefined, isReliable: true })
})

test.for([
  ['a.py', 'prompt = """\nNever write\n-- ... existing code ...\n"""\n'],
  ['a.ts', 'const sample = `\n/* ... existing code ... */\n`\n'],
])('in %s, a string in no known language has no comments', ([path, text]) => {
  expect(listComments(path, text)).toEqual([])
})

test.for([
  ['truncation in a block', 'function f() {\n  g(1)\n', '{', true],
  ['truncation in a template literal', 'function f() {\n  return `1) a\n', '`', true],
  ['truncation in a comment', 'f()\n/* a\n', '/*', true],
  ['a mismatched closer', 'function f() {\n  g(\n}\n', '(', false],
  ['a closer without an opener', 'f()\n}\n', undefined, false],
  ['code that continues after an unclosed string', 'function f() {\n  a ` b\n}\n', '`', false],
])('reliability after %s', ([, text, expectedOpener, expectedReliability]) => {
  const { unclosed, isReliable } = createSource('a.ts', text).lexResult
  expect([unclosed?.text, isReliable]).toEqual([expectedOpener, expectedReliability])
})

test.for([
  ['a.ts', 'a ` b\n// probe\n'],
  ['a.sh', 'cat <<END\n# probe\n'],
  ['a.html', '<code>a\n<!-- probe -->\n'],
])('in %s, an opener without a closer does not hide later comments', ([path, text]) => {
  expect(listComments(path, text)).toEqual(['probe'])
})

test('a minified line yields its comment with an ellipsis', () => {
  expect(listComments('a.js', `${'a();'.repeat(500)}/* ... rest ... */b();/* end */`)).toEqual(['... rest ...'])
})

test('normalized CR-only text aligns like LF text', () => {
  const [before, after] = ['a\r\rb\rc\r', 'a\r\rc\r'].map(normalizeLineEndings)
  expect(alignLines(before, after)).toMatchObject([{ lost: [{ text: 'b', start: 3 }], added: [] }])
  expect(normalizeLineEndings('a\r\nb\r\r\n')).toBe('a\r\nb\r\r\n')
})

test('lexing single lines, in any order, agrees with lexing the whole text', async () => {
  const paths = 'tsx ts py go rs rb sh vue md yaml lua sql c'.split(' ').map((extension) => `a.${extension}`)
  const pieces = [
    ...'// /* */ # -- <!-- --> " \' """ ` ``` ${ { } ( ) <p> </p> <script> </script> <<END END %w[ ] a = :'.split(' '),
    ...'\n'.repeat(4),
    ' ',
    ': |\n',
  ]
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 50, size: 'max' }).map((list) => list.join(''))
  await fc.assert(
    fc.property(fc.constantFrom(...paths), texts, fc.array(fc.nat()), (path, start, lineIndexes) => {
      // The padding raises the budget for single lines.
      const text = `${start}\n${' '.repeat(2000)}`
      const [sparse, whole] = [createSource(path, text), createSource(path, text)]
      expect(whole.lexResult.kinds).toHaveLength(text.length)
      const lines = []
      for (let line = findNextLine(text, 0); line; line = findNextLine(text, line.end)) lines.push(line)
      for (const line of lines.length > 0 ? lineIndexes.map((index) => lines[index % lines.length]) : []) {
        expect(sparse.splitLine(line)).toEqual(whole.splitLine(line))
      }
    }),
    { seed: 21, numRuns: 4000 },
  )
})
