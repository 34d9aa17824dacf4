import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { readAlerts } from '../../fixtures/night.ts'
import { createToolReply, HOST, waitUntil } from '../../harness/index.ts'
import { createWakeFixture } from './fixture.ts'

const NOTIFICATION = ['[PC] DSH has a question for you', expect.stringContaining('for your answer to a question')]
const TIMED_TOOL = { id: 'ask', name: '@deepseek-ai/dsh-tool-ask-user', config: { mode: 'timed', timeout: 1 } }
const TIMED_PRESET = { id: 'preset-standard', config: { id: 'standard', plugins: [TIMED_TOOL] } }

describe.runIf(HOST === '0.2')('questions on DSH 0.2', () => {
  test("another plugin's pending question gets one notification", async () => {
    const rows = [{ insert: [{ id: 'question-plugin', name: join(import.meta.dirname, 'question-plugin.ts') }] }]
    const fixture = await createWakeFixture({}, { rows })
    const { web, sessionId } = await fixture.startSession()
    await web.sendMessage(sessionId, 'Go.')
    await fixture.waitForLogLine(/^alert /)
    await fixture.waitForTicks()
    expect(fixture.readNotifications()).toEqual([NOTIFICATION])
  })

  test('an expired question is pending until its late answer, which counts as a human message', async () => {
    const question = createToolReply('ask_user_question', { questions: [{ id: 'which', question: 'Which one?' }] })
    const script = ({ newInput }) => (newInput.includes('Ask me.') ? question : { text: 'Fine.' })
    const fixture = await createWakeFixture({}, { script, rows: [TIMED_PRESET] })
    const { web, sessionId } = await fixture.startSession()
    const answerQuestion = () =>
      web.callRemote('userQuestions/answer', {
        agentId: sessionId,
        callId: fixture.sandbox.readEvents('tool/call').at(-1).data.callId,
        answer: { answers: [{ id: 'which', selected: [], custom: 'The first.' }] },
      })
    const isPending = async () => (await readAlerts(fixture.sandbox)).find(({ kind }) => kind === 'question')?.isPending
    await web.runTurn(sessionId, 'Ask me.')
    await fixture.waitForLogLine(/^alert /)
    await fixture.waitForLogLine(/^wake spoken/)
    await fixture.waitForTicks()
    expect(await isPending()).toBe(true)
    expect(fixture.readState().unanswered).toBe(1)

    await answerQuestion()
    await fixture.waitForLogLine(/^wake spoken/, 2)
    await waitUntil('the question is no longer pending', async () => (await isPending()) === false)
    expect(fixture.readNotifications()).toEqual([NOTIFICATION])
  })
})
