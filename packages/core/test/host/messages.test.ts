import { expect, test } from 'vitest'
import { selectLanguage } from '../../src/host/language.ts'
import { isFromPlugin, createNotice } from '../../src/host/messages.ts'

const createAgent = (version) => ({ session: { header: { version } } })

test.each([
  [0, { kind: 'plugin', plugin: 'selfwake', form: 'notice', summary: 'First' }],
  [3, { kind: 'plugin', plugin: 'selfwake', form: 'notice', summary: 'First' }],
  [4, { kind: 'plugin:selfwake', form: 'notice', summary: 'First' }],
])('a message for log format %i has exactly the keys that it allows', (version, source) => {
  const message = createNotice('selfwake', createAgent(version), 'First\nSecond')
  expect(message).toStrictEqual({
    id: expect.stringMatching(/^[\da-f-]{36}$/),
    role: 'user',
    content: [{ type: 'text', text: 'First\nSecond' }],
    source,
  })
  expect([isFromPlugin('selfwake', message.source), isFromPlugin('loop-guard', message.source)]).toEqual([true, false])
})

test.each([
  [{ kind: 'plugin', plugin: 'repeat-tool-reminder' }, true],
  [{ kind: 'plugin:repeat-tool-reminder' }, true],
  [{ kind: 'repeat-tool-reminder' }, true],
  [{ kind: 'plugin', plugin: 'loop-guard' }, false],
  [{ kind: 'plugin:repeat-tool-reminder-2' }, false],
  [{ kind: 'user', plugin: 'repeat-tool-reminder' }, false],
])('the source %j is from repeat-tool-reminder: %s', (source, expected) => {
  expect(isFromPlugin('repeat-tool-reminder', source)).toBe(expected)
})

test('a long summary is truncated to 120 characters and stays well-formed', () => {
  const { summary } = createNotice('selfwake', createAgent(0), 'text', '😀'.repeat(100)).source
  expect(summary).toBe(`${'😀'.repeat(59)}…`)
})

test.each([
  ['en', ['zh', 'zh-CN'], 'en'],
  ['auto', ['zh', 'en-US'], 'zh'],
  ['auto', ['en', 'zh-CN'], 'en'],
  ['auto', [undefined, 'zh-TW'], 'zh'],
  ['auto', [undefined, 'de-DE'], 'en'],
])('language %s with locales %j is %s', (setting, locales, language) => {
  expect(selectLanguage(setting, ...locales)).toBe(language)
})
