import { expect, test } from 'vitest'
import { installNotifyScript, NIGHT_CONFIG, readAlerts } from '../fixtures/night.ts'
import { waitUntil } from '../harness/index.ts'
import { openConversation, useDshWeb } from './dsh-page.ts'

const startDsh = useDshWeb()

test('the displayed conversation is not notified, and another one is', async () => {
  const { sandbox, web, sessionId, openTab } = await startDsh({ config: { selfwake: NIGHT_CONFIG } })
  const readNotifications = installNotifyScript(sandbox)
  await web.callApi('session.rename', { sessionId, title: 'Displayed' })
  await web.runTurn(sessionId, 'Hello.')
  const page = await openTab()
  const isViewReport = (response) => response.request().postData()?.includes(`"conversation":"${sessionId}"`)
  await Promise.all([page.waitForResponse(isViewReport), openConversation(page, sessionId)])

  await web.runTurn(sessionId, 'Again.')
  const otherSessionId = await web.createSession()
  await web.callApi('session.rename', { sessionId: otherSessionId, title: 'Other' })
  await web.runTurn(otherSessionId, 'Hello.')
  await waitUntil('a notification is sent', () => readNotifications()[0])
  expect(readNotifications().map(({ body }) => body)).toEqual([expect.stringMatching(/^workspace · Other\n[^\n]+$/)])

  await page.mouse.move(600, 300)
  await waitUntil('input marks the alert as seen', async () =>
    (await readAlerts(sandbox)).some(({ title, isSeen }) => title === 'Displayed' && isSeen),
  )
})
