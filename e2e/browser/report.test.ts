import { join } from 'node:path'
import { Journal } from '@dsh-bridle/core/storage'
import { expect, test } from 'vitest'
import { installNotifyScript, NIGHT_CONFIG, NIGHT_FILES, nightScript, runNight } from '../fixtures/night.ts'
import { REPOSITORY_ROOT } from '../harness/index.ts'
import { expectWithPolling, useDshWeb } from './dsh-page.ts'

const startDsh = useDshWeb()

const EXPECTED_SECTIONS = {
  'Waiting for you': { 'Choose a database': 'for your answer', 'Deploy to staging': 'for your approval' },
  Failed: { 'Translate the manual': 'HTTP 402', 'Upgrade the dependencies': 'No activity for' },
  Stopped: { 'Fix the config loader': 'Stopped by loop-guard', 'Write the release notes': 'Stopped by loop-guard' },
  'Code may be lost': { 'Tidy up the parser': 'parser.js' },
  Finished: { 'Speed up the CSV export': '12,400 tokens' },
}

const getTrigger = (page) => page.locator('.selfwake-trigger')

async function openReport(page) {
  await getTrigger(page).click()
  const dialog = page.locator('.selfwake-report')
  await dialog.locator('section').first().waitFor()
  return dialog
}

test('the report has each conversation of the night after a restart', async () => {
  const options = { config: { selfwake: NIGHT_CONFIG }, files: NIGHT_FILES, script: nightScript }
  const { sandbox, web, openTab, pageErrors } = await startDsh(options)
  installNotifyScript(sandbox)
  await runNight(sandbox, web)
  await web.process.stop('SIGKILL')

  const cliPath = join(REPOSITORY_ROOT, 'packages/selfwake/index.js')
  const { stdout } = await sandbox.spawnProcess(process.execPath, [cliPath, '--report', '--json']).finished
  const offlineReport = JSON.parse(stdout).data
  expect(offlineReport.conversations).toHaveLength(8)

  const restarted = await sandbox.startWeb()
  const page = await openTab(restarted)
  await expectWithPolling(() => getTrigger(page).getAttribute('aria-label')).toMatch(/, \d+ unread$/)
  const dialog = await openReport(page)
  expect(await dialog.locator('h3').allTextContents()).toEqual(Object.keys(EXPECTED_SECTIONS))
  for (const [name, textsByTitle] of Object.entries(EXPECTED_SECTIONS)) {
    const section = dialog.getByRole('region', { name, exact: true })
    expect((await section.locator('strong').allTextContents()).sort()).toEqual(Object.keys(textsByTitle))
    for (const [title, text] of Object.entries(textsByTitle))
      expect(await section.locator('li', { hasText: title }).textContent()).toContain(text)
  }

  await dialog.getByRole('button', { name: 'Diff', exact: true }).click()
  await dialog.locator('.bridle-diff').getByText('parseField20').waitFor()
  await dialog.getByRole('button', { name: 'Restore', exact: true }).click()
  await dialog.getByText(/lines\. Restored\./).waitFor()
  expect(sandbox.readFile('src/parser.js')).toBe(NIGHT_FILES['src/parser.js'])

  await dialog.getByRole('button', { name: /Speed up the CSV export/ }).click()
  await dialog.waitFor({ state: 'detached' })
  await page.getByText('Speed up the CSV export, please.').first().waitFor()
  await expectWithPolling(() => getTrigger(page).getAttribute('aria-label')).toBe('While you were away')

  const { text } = await restarted.runCommand(await restarted.createSession(), '/selfwake report')
  for (const { title } of offlineReport.conversations) expect(text).toContain(`workspace · ${title}`)
  expect(pageErrors).toEqual([])
})

test('without the guards, in Chinese and on a phone, a loss has no buttons and a title stays text', async () => {
  const title = `<img src=x> ${'很长的标题'.repeat(12)}`
  const { openTab, pageErrors } = await startDsh({
    install: (sandbox) => sandbox.linkPlugins(['selfwake']),
    prepare(sandbox) {
      const journal = new Journal(sandbox.home)
      const scope = { conversation: 'deleted', workspace: '/shop' }
      const fields = { path: `/shop/${'a'.repeat(150)}.js`, lostLineCount: 50, backupId: 1 }
      journal.append({ ...scope, plugin: 'selfwake', kind: 'title', fields: { title } })
      journal.append({ ...scope, plugin: 'block-placeholder-edits', kind: 'loss', fields })
    },
    browserOptions: { locale: 'zh-CN', colorScheme: 'dark' },
  })
  const page = await openTab()
  await page.setViewportSize({ width: 390, height: 800 })
  const dialog = await openReport(page)
  await dialog.getByText('可能丢失了 50 行代码。').waitFor()
  await dialog.getByRole('button', { name: title }).click()
  await dialog.getByText('无法在这里打开').waitFor()
  expect(await dialog.locator('.bridle-backup, img').count()).toBe(0)
  const getOverflowWidth = (element) => element.scrollWidth - element.clientWidth
  expect(await dialog.locator('section > ul').evaluate(getOverflowWidth)).toBe(0)
  const { x, width } = await dialog.boundingBox()
  expect([x >= 0, x + width <= 390]).toEqual([true, true])
  await dialog.press('Escape')
  await dialog.waitFor({ state: 'detached' })
  expect(pageErrors).toEqual([])
})
