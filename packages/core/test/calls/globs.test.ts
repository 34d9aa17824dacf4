import { expect, test } from 'vitest'
import { createGlobMatcher, createToolMatcher, isValidPathEntry, isValidToolEntry } from '../../src/calls/index.ts'

test.for([
  [['**/*.snap'], ['.cache/a.snap'], ['a.snapshot']],
  [['*.md'], ['a.md'], ['docs/a.md']],
  [['docs/*'], ['docs/a.md'], ['docs/a/b.md']],
  [['docs\\**'], ['docs/a/b.md', 'docs\\a\\b.md'], ['src/a.ts']],
  [['docs'], ['docs', 'docs/a/b.md'], ['docs2/a.md', 'src/docs/a.md']],
  [['./docs'], ['docs/a.md'], ['src/a.ts']],
  [['**/fixtures'], ['test/fixtures/a.js'], ['test/a.js']],
  [['/docs/'], ['docs/a/b.md'], ['src/docs/a.md']],
  [['/project/gen'], ['gen/a.ts'], ['src/a.ts']],
  [['docs/**, gen/**'], ['docs/a.md', 'gen/a.ts'], ['src/a.ts']],
  [['docs，gen；out'], ['docs/a.md', 'gen/a.ts', 'out/a.js'], ['src/a.ts']],
  [['{docs,gen}/*.md, out'], ['docs/a.md', 'gen/a.md', 'out/a.js'], ['docs/a.ts']],
  [['notes, old.md'], ['notes, old.md'], ['new.md']],
  [['app/[id]/**'], ['app/[id]/page.tsx'], ['app/id/page.tsx', 'app/[slug]/page.tsx']],
  [['app/(shop)/[[...slug]]'], ['app/(shop)/[[...slug]]/page.tsx'], ['app/(shop)/page.tsx']],
  [['src/*.[ch]'], ['src/a.c', 'src/a.h'], ['src/a.ts']],
  [['docs/**', '!docs/api/**'], ['docs/a.md'], ['docs/api/b.md']],
  [['docs, !docs/api'], ['docs/a.md'], ['docs/api/b.md']],
  [['!docs/**'], [], ['src/a.ts', 'docs/a.md']],
  [[''], [], ['src/a.ts']],
  [[], [], ['src/a.ts']],
])('the path entries %j match %j, and not %j', async ([entries, expectedPaths, otherPaths]) => {
  const isMatch = await createGlobMatcher(entries)
  const paths = [...expectedPaths, ...otherPaths]
  expect(paths.filter((path) => isMatch(path, `/project/${path}`))).toEqual(expectedPaths)
  expect(entries.every(isValidPathEntry)).toBe(true)
})

test.for([
  [['mcp__*'], ['mcp__github__search'], ['read']],
  [['mcp__browser'], ['mcp__browser__click'], ['mcp__browser2__click']],
  [['Bash, read'], ['bash', 'read'], ['read_image']],
  [['{read,grep}'], ['read', 'grep'], ['bash']],
  [['mcp__*', '!mcp__github'], ['mcp__browser__click'], ['mcp__github__search']],
])('the tool entries %j match %j, and not %j', async ([entries, expectedNames, otherNames]) => {
  const isMatch = await createToolMatcher(entries)
  expect([...expectedNames, ...otherNames].filter((name) => isMatch(name))).toEqual(expectedNames)
  expect(entries.every(isValidToolEntry)).toBe(true)
})

test.for(['/\\.snap$/', '/^docs/i', '.*\\.md$', 'docs/** gen/**', 'docs, ~/notes'])(
  'the path entry %j is invalid',
  (entry) => expect(isValidPathEntry(entry)).toBe(false),
)

test.for(['mcp__.*', '/bash/i', '^bash$', 'bash read', 'Bash(git status)'])('the tool entry %j is invalid', (entry) =>
  expect(isValidToolEntry(entry)).toBe(false),
)
