import { expect, test } from 'vitest'
import { createAskDecision } from '../../src/host/index.ts'

const ALLOW = { kind: 'allow' }
const ASK = { kind: 'ask', reason: 'logged' }

test.for([
  ['auto', ALLOW, 'own:zh', { en: 'own:en', zh: 'own:zh' }],
  ['zh', ALLOW, 'own:zh', { en: 'own:zh', zh: 'own:zh' }],
  ['auto', ASK, 'own:zh logged', { en: 'own:en logged', zh: 'own:zh logged' }],
  ['auto', { ...ASK, displayReason: { en: 'shown' } }, 'own:zh logged', { en: 'own:en shown', zh: 'own:zh shown' }],
  [
    'auto',
    { kind: 'ask', displayReason: { en: 'shown', zh: '显示' } },
    'own:zh',
    { en: 'own:en shown', zh: 'own:zh 显示' },
  ],
])('with language %s, an ask after %j keeps both reasons', ([language, downstreamDecision, reason, displayReason]) => {
  const host = { language: 'zh', settings: { language } }
  expect(createAskDecision(host, (locale) => `own:${locale}`, downstreamDecision)).toEqual({
    kind: 'ask',
    reason,
    displayReason,
  })
})
