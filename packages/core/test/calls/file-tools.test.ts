import { describe, expect, test } from 'vitest'
import { simulateCall } from './simulate.ts'

const files = { f: 'a\nb\na\n', crlf: 'a\r\nb\r\n' }
const createEditArguments = (old_string: string, new_string: string, overrides = {}) => ({
  file_path: 'f',
  old_string,
  new_string,
  ...overrides,
})
const nullArguments = { file_text: null, old_str: null, new_str: null, insert_line: null, view_range: null }
const createEditorArguments = (command: string, overrides: object) => ({
  ...nullArguments,
  command,
  path: 'f',
  ...overrides,
})

describe('a valid call yields the complete new content', () => {
  test.each([
    ['write', { file_path: 'f', content: '' }, { f: ['whole', ''] }],
    ['edit', createEditArguments('b', '$&$1'), { f: ['targeted', 'a\n$&$1\na\n'] }],
    ['edit', createEditArguments('b', 'x', { replace_all: null }), { f: ['targeted', 'a\nx\na\n'] }],
    ['edit', createEditArguments('a', 'x', { replace_all: true }), { f: ['targeted', 'x\nb\nx\n'] }],
    ['edit', createEditArguments('a\nb', 'x\r\ny', { file_path: 'crlf' }), { crlf: ['targeted', 'x\ny\n'] }],
    ['str_replace_editor', createEditorArguments('create', { path: 'new', file_text: 'x' }), { new: ['whole', 'x'] }],
    ['str_replace_editor', createEditorArguments('str_replace', { old_str: 'b\n' }), { f: ['targeted', 'a\na\n'] }],
    [
      'str_replace_editor',
      createEditorArguments('insert', { insert_line: 0, new_str: 'x' }),
      { f: ['targeted', 'x\na\nb\na\n'] },
    ],
    [
      'str_replace_editor',
      createEditorArguments('insert', { insert_line: 3, new_str: 'x' }),
      { f: ['targeted', 'a\nb\na\nx\n'] },
    ],
    [
      'str_replace_editor',
      createEditorArguments('insert', { insert_line: 4, new_str: 'x' }),
      { f: ['targeted', 'a\nb\na\n\nx'] },
    ],
  ])('%s %j', async (tool, args, changes) => {
    expect(await simulateCall(tool, args, files)).toEqual(changes)
  })
})

describe('an invalid or read-only call yields no change', () => {
  test.each([
    ['write', '{"file_path": "f", "content": "cut'],
    ['write', null],
    ['write', { file_path: 'f', content: 5 }],
    ['write', { file_path: '', content: 'x' }],
    ['edit', createEditArguments('a', 'ambiguous')],
    ['edit', createEditArguments('absent', 'x')],
    ['edit', createEditArguments('', 'x')],
    ['edit', createEditArguments('a', 'x', { file_path: 'missing' })],
    ['str_replace_editor', createEditorArguments('view', {})],
    ['str_replace_editor', createEditorArguments('create', { file_text: 'x' })],
    ['str_replace_editor', createEditorArguments('str_replace', { path: 'crlf', old_str: 'a\nb', new_str: 'x' })],
    ['str_replace_editor', createEditorArguments('insert', { insert_line: 5, new_str: 'x' })],
    ['str_replace_editor', createEditorArguments('insert', { insert_line: -1, new_str: 'x' })],
    ['apply_patch', { input: null }],
    ['bash', { command: ['echo', '>', 'f'] }],
    ['mcp__notes__write', { file_path: 'f', content: '' }],
  ])('%s %j', async (tool, args) => {
    expect(await simulateCall(tool, args, files)).toEqual({})
  })
})

test('a replace_all that multiplies the file exceeds the work limit', async () => {
  expect(
    await simulateCall('edit', createEditArguments('a', 'x'.repeat(1000), { replace_all: true }), {
      f: 'a'.repeat(1e6),
    }),
  ).toBe('work')
})
